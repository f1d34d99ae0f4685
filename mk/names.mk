# Two modules use these names.
$(BUILD)/src/cluster/themes/%.o $(BUILD)/src/cluster/algorithms/auto.o: CPPFLAGS += $(foreach n,objective settle create,-Dpartition_$n=theme_partition_$n)

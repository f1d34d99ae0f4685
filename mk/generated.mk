# Lists that the build makes from the tree, so that adding a file is all it takes.
.PHONY: always
replace_if_changed = cmp -s $@.new $@ && rm $@.new || mv $@.new $@

# FOLDER.def has a line ENTRY(name) for each C file in the folder.
REGISTRIES := $(addprefix $(BUILD)/generated/,algorithms.def job_kinds.def routes.def)
$(BUILD)/generated/%.def: always
	@mkdir -p $(@D)
	@for name in $(sort $(basename $(notdir $(wildcard src/*/$*/*.c)))); do echo "ENTRY($$name)"; done >$@.new
	@$(replace_if_changed)

# Each is a path in the tree, or NAME=PATH for a file from elsewhere.
EMBEDDED += $(wildcard migrations/*.sql src/store/dump_schema.sql api/openapi.yaml src/text/stop_words/*.txt)

$(BUILD)/generated/embedded.c: scripts/embed.sh always
	@mkdir -p $(@D)
	@sh $< $(sort $(EMBEDDED)) >$@.new
	@$(replace_if_changed)

$(BUILD)/generated/embedded.o: $(BUILD)/generated/embedded.c
	@$(COMPILE) -c -o $@ $<

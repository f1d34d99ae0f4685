# `make long` runs the long forms of tests that `make test` runs briefly; `make long-NAME` runs one.
# With LENGTH=middling they take a few minutes in all.
LENGTH := long
LONG_FORMS := allocations contract crashes install limits monitor_model soak webhook_crashes

.PHONY: long $(LONG_FORMS:%=long-%)
long:
	@for form in $(LONG_FORMS); do $(MAKE) long-$$form || exit; done
	@$(MAKE) long-allocations VARIANT=asan
	@$(MAKE) long-soak VARIANT=tsan

$(LONG_FORMS:%=long-%): long-%: test-setup
	@$(MAKE) test-tools && $(MAKE) all
	TEST_LENGTH=$(LENGTH) TEST_BINARY=$(BUILD)/kindred $(RUNNER_$(VARIANT)) $(PYTEST) -s tests/api/test_$*.py

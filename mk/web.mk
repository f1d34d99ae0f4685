# The dashboard's chart library comes from Debian's node-d3, which holds scripts only and needs no Node.js.
# Elsewhere, point these at a build of D3 5 and its licence.
D3 ?= /usr/share/nodejs/d3/dist/d3.min.js
D3_LICENCE ?= /usr/share/doc/node-d3/copyright
BUNDLED := app.js app.js.map app.css app.css.map
EMBEDDED += $(foreach name,index.html icon.svg,assets/$(name)=src/web/$(name)) \
	$(foreach name,$(BUNDLED),assets/$(name)=$(BUILD)/web/$(name)) \
	assets/vendor/d3.js=$(D3) assets/vendor/d3-licence.txt=$(D3_LICENCE)

$(BUILD)/generated/embedded.c: | bundle $(D3) $(D3_LICENCE)

# One script and one style sheet, since a browser learns of each level of imports only from the level before.
.PHONY: bundle
bundle:
	@esbuild src/web/app.js src/web/app.css --bundle --format=esm --target=es2020 --minify --sourcemap \
		--log-level=warning --outdir=$(BUILD)/web

$(D3) $(D3_LICENCE):
	@echo "$@ is missing. Install the package node-d3: sh scripts/install-packages.sh build" >&2; exit 1

.PHONY: lint-js screenshot
# Only Debian's own Node.js looks in that folder by itself.
lint-js:
	@NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 src/web
	@tsc

# Remakes the README's picture from the demo's mentions.
screenshot: test-setup
	@sh scripts/install-packages.sh screenshot
	@$(MAKE) all $(BUILD)/generate-mentions
	@PYTHONPATH=tests $(TEST_BIN)/python -m browser.screenshot docs/dashboard.png

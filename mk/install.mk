# `make install` and `make uninstall` take PREFIX and DESTDIR. `make deb` leaves a Debian package in build/.
PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
DOCDIR := $(PREFIX)/share/doc/kindred
MAN_PAGE := $(PREFIX)/share/man/man1/kindred.1
CONFIG_FILE := $(SYSCONFDIR)/kindred/kindred.conf

.PHONY: install uninstall deb
# The configuration may come to hold keys, so it is private, and one that is there is left alone.
install: all
	install -D -m 755 $(BUILD)/kindred "$(DESTDIR)$(PREFIX)/bin/kindred"
	@sh packaging/make-man.sh $(BUILD)/kindred $(DOCDIR) | install -D -m 644 /dev/stdin "$(DESTDIR)$(MAN_PAGE)"
	@sed 's|/usr/bin/|$(PREFIX)/bin/|; s|/etc/kindred/kindred.conf|$(CONFIG_FILE)|' config/kindred.service | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(UNITDIR)/kindred.service"
	@test -e "$(DESTDIR)$(CONFIG_FILE)" || sed 's|^#data-dir = .*|data-dir = /var/lib/kindred|' config/kindred.conf | \
		install -D -m 640 /dev/stdin "$(DESTDIR)$(CONFIG_FILE)"
	@for file in $(wildcard *.md) $$(find docs -type f) api/openapi.yaml $(wildcard config/*); do \
		install -D -m 644 $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; done

# The configuration and the data stay.
uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/bin/kindred" "$(DESTDIR)$(UNITDIR)/kindred.service" "$(DESTDIR)$(DOCDIR)" \
		"$(DESTDIR)$(MAN_PAGE)"

deb:
	@sh scripts/install-packages.sh build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) install DESTDIR=$(BUILD)/deb/debian/kindred PREFIX=/usr SYSCONFDIR=/etc UNITDIR=/lib/systemd/system
	@sh packaging/make-deb.sh $(BUILD)/deb $(VERSION)

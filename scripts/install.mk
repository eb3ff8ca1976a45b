# Installation and packages; docs/install.md describes them.

PREFIX ?= /usr/local
LUA_LIBDIR ?= $(PREFIX)/lib/lua/5.4
VERSION = $(shell sed -n 's/^ *version = "\(.*\)",$$/\1/p' stdlib/lua/costate/init.lua)

# The shell leaves the ~ of PREFIX=~/.local alone, unless it is bash.
in_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(patsubst ~%,%,$(1)),$(1))
absolute = $(if $(filter-out /%,$(firstword $(1))),$(CURDIR)/)$(1)
ROOT = $(call absolute,$(call in_home,$(DESTDIR))$(call in_home,$(PREFIX)))
MODULE = $(call in_home,$(DESTDIR))$(call in_home,$(LUA_LIBDIR))/costate.so
DOCUMENTS = README.md CHANGELOG.md LICENSE $(shell find docs -type f ! -name '*.1') $(wildcard examples/*.lua)

# $(call copy,FILES,FOLDER) keeps the files' relative paths.
copy = for file in $(1); do install -D -m 644 "$$file" "$(2)/$$file" || exit; done

.PHONY: install uninstall deb module install-module uninstall-module rock test-install

# The old annotations go first, or an editor would go on offering a module that has been removed.
install:
	@$(MAKE) --no-print-directory -j$(JOBS) all
	install -D -m 755 $(BUILD)/costate "$(ROOT)/bin/costate"
	install -D -m 644 docs/costate.1 "$(ROOT)/share/man/man1/costate.1"
	@rm -rf "$(ROOT)/share/costate/lua"
	@cd stdlib && $(call copy,$$(find lua -name '*.lua'),$(ROOT)/share/costate)
	@$(call copy,$(DOCUMENTS),$(ROOT)/share/doc/costate)

# What a user has added, such as the results of an example, stays.
uninstall:
	rm -f "$(ROOT)/bin/costate" "$(ROOT)/share/man/man1/costate.1"
	rm -rf "$(ROOT)/share/costate/lua"
	@for file in $(DOCUMENTS); do rm -f "$(ROOT)/share/doc/costate/$$file" || exit; done
	@for folder in "$(ROOT)/share/costate" "$(ROOT)/share/doc/costate"; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

deb:
	@scripts/setup build deb
	@MAKE="$(MAKE)" CC="$(CC)" scripts/deb $(VERSION) $(BUILD)

# The library for a stock Lua, which supplies the interpreter. Its objects are compiled apart, so that the
# program's need not be position-independent.
module:
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/module LAYERS="bindings stdlib" \
		CFLAGS="$(CFLAGS) -fPIC" $(BUILD)/module/costate.so

# It stays loaded when a Lua state closes, since OpenBLAS has threads and calls its error handler.
$(BUILD)/costate.so: $(OBJECTS)
	@echo "LD $@"; $(CC) -shared $(CFLAGS) $(LDFLAGS) $^ -Wl,--exclude-libs,ALL -Wl,-z,nodelete $(LIBRARIES) -o $@

install-module: module
	install -D -m 755 $(BUILD)/module/costate.so "$(MODULE)"

uninstall-module:
	rm -f "$(MODULE)"

rock:
	@scripts/setup build rock
	luarocks --lua-version 5.4 make $(ROCKFLAGS) scripts/costate-dev-1.rockspec

test-install:
	@scripts/setup build plot deb rock test-install
	tests/install/run

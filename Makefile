# make        builds build/costate, and installs nothing
# make demo   draws two figures             make test    runs the specs (SPECS=tests/matfun for some)
# make lint   linters and type checker      make bench   times costate beside its peers (ONLY="expm solve")
# make test-sanitize   runs the specs under AddressSanitizer and UndefinedBehaviorSanitizer
# make test-slurm   runs the specs that need a Slurm cluster, on a private one (as root, or through sudo)
# make deb, make rock   build the Debian package; install the Lua rock     make test-install   tests them
# All but the first install what is missing, through scripts/setup.
# make install, make uninstall   take PREFIX and DESTDIR, and install no system package; see docs/install.md

BUILD ?= build
CFLAGS ?= -O3 -g1
JOBS ?= $(shell nproc)
LAYERS := vm bindings stdlib

PACKAGES := lua5.4 openblas lapacke libedit libzip libcrypto libcmark
INCLUDES = -I. -Istdlib $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
LANGUAGE := -std=c23 -D_GNU_SOURCE -fno-math-errno -fopenmp-simd -Wall -Wextra -Wshadow -Wvla
# Lua, the LAPACKE wrappers and cmark are static for a faster start. A library that is only opened on first use,
# such as libcrypto or libzip, drops out through --as-needed.
LIBRARIES = -Wl,--as-needed -l:liblapacke.a -l:libcmark.a -Wl,--exclude-libs,libcmark.a \
	$(shell pkg-config --libs $(filter-out lua5.4 lapacke libcmark,$(PACKAGES))) -lcsv -llbfgs -lm -ldl

# A file named *_kernel.c is compiled once for each instruction set; see stdlib/core/cpu.h.
ISAS := portable $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
ISA_portable :=
ISA_avx2 := -mavx2 -mfma
ISA_avx512 := -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl -mprefer-vector-width=512

C_SOURCES := $(sort $(shell find $(LAYERS) -name '*.c'))
KERNELS := $(filter %_kernel.c,$(C_SOURCES))
LUA_SOURCES := $(sort $(shell find $(filter vm,$(LAYERS)) stdlib/lua/costate -name '*.lua'))
BUNDLE := $(if $(filter vm,$(LAYERS)),$(BUILD)/examples.c)
OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(KERNELS),$(C_SOURCES))) \
	$(foreach isa,$(ISAS),$(KERNELS:%.c=$(BUILD)/obj/%.$(isa).o)) $(BUILD)/obj/modules.o
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -fvisibility=hidden -MMD -MP -c $< -o $@

.PHONY: all demo test test-sanitize test-slurm lint format bench clean dependencies FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/costate

dependencies:
	@scripts/setup --check build

# -E lets C modules find Lua.
$(BUILD)/costate $(BUILD)/costate-faults: $(OBJECTS) $(BUILD)/obj/examples.o
	@echo "LD $@"; $(CC) $(CFLAGS) $(LDFLAGS) $(WRAPS) $^ -Wl,-E -l:liblua5.4.a $(LIBRARIES) -o $@

# The same program for the specs, with allocations that fail on demand.
INJECTOR := $(BUILD)/obj/tests/faults/inject.o
$(BUILD)/costate-faults: $(INJECTOR)
$(BUILD)/costate-faults: WRAPS = $(shell nm $(INJECTOR) | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')

$(BUILD)/obj/%.o: %.c | dependencies
	@mkdir -p $(@D)
	@echo "CC $<"; $(COMPILE)

# A library that is opened on first use goes by the name of the version whose header was compiled.
soname = '"$(shell objdump -p $$(pkg-config --variable=libdir $(1))/$(2).so | sed -n 's/ *SONAME *//p')"'
$(BUILD)/obj/vm/libzip.o: override CPPFLAGS += -DLIBZIP_SONAME=$(call soname,libzip,libzip)
$(BUILD)/obj/stdlib/io/mat.o: override CPPFLAGS += -DMATIO_SONAME=$(call soname,matio,libmatio)

# Vectorized, the short columns of a small factorization or layer stall on the stores just before them.
$(BUILD)/obj/stdlib/linalg/factor.o $(BUILD)/obj/stdlib/flow/tape.o: override CFLAGS += -fno-tree-vectorize

define kernel_rule
$$(BUILD)/obj/%.$(1).o: %.c | dependencies
	@mkdir -p $$(@D)
	@echo "CC $$< ($(1))"; $$(COMPILE) -DCS_ISA=$(1) $$(ISA_$(1)) -ffp-contract=fast
endef
$(foreach isa,$(ISAS),$(eval $(call kernel_rule,$(isa))))

# Runs every time, so that a deleted module is noticed; the file changes only when its text does.
$(BUILD)/modules.c: FORCE $(BUNDLE) | dependencies
	@mkdir -p $(@D)
	@lua5.4 scripts/embed.lua $@ $(LUA_SOURCES) $(filter bindings/% vm/%,$(C_SOURCES)) $(BUNDLE)

# The folder's own time shows that an example was deleted.
$(BUILD)/examples.c: scripts/bundle.lua examples $(wildcard examples/*.lua) | dependencies
	@mkdir -p $(@D)
	@lua5.4 $< $(sort $(filter examples/%,$^)) >$@

$(BUILD)/obj/modules.o $(BUILD)/obj/examples.o: $(BUILD)/obj/%.o: $(BUILD)/%.c
	@mkdir -p $(@D)
	@echo "CC $<"; $(COMPILE)

demo:
	@scripts/setup build plot
	@$(MAKE) --no-print-directory -j$(JOBS) all
	$(BUILD)/costate examples/poster.lua $(BUILD)/poster.png
	$(BUILD)/costate examples/landscape.lua $(BUILD)/landscape.png

test:
	@scripts/setup build plot test
	@$(MAKE) --no-print-directory -j$(JOBS) all $(BUILD)/costate-faults
	$(BUILD)/costate /usr/bin/busted --output tests/support/report.lua $(SPECS)

# As shared libraries, the two runtimes disagree about where reports go.
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer
test-sanitize:
	@tests/faults/sanitized $(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitize \
		CFLAGS="-O1 -g1 $(SANITIZERS)" LDFLAGS="-static-libasan -static-libubsan"

test-slurm:
	@scripts/setup build plot test slurm
	@$(MAKE) --no-print-directory -j$(JOBS) all
	tests/slurm/cluster $(BUILD)/costate /usr/bin/busted --output tests/support/report.lua \
		--pattern _cluster tests/slurm

lint:
	@scripts/setup build lint
	@$(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/lint CFLAGS="-O1 -Werror" all
	@JOBS=$(JOBS) BUILD=$(BUILD)/lint scripts/lint $(LANGUAGE) $(INCLUDES) -DCS_ISA=portable

format:
	@scripts/setup lint
	@clang-format-22 -i $(shell find vm bindings stdlib tests -name '*.[ch]')

bench:
	@scripts/setup build plot test bench
	@$(MAKE) --no-print-directory -j$(JOBS) all module
	scripts/bench/run $(BUILD)/costate $(BUILD)/module/costate.so $(ONLY)

clean:
	rm -rf $(BUILD)

include scripts/install.mk

-include $(OBJECTS:.o=.d) $(INJECTOR:.o=.d)

# RocksDB's own Makefile, with additions that shorten the build and leave the machine code alone.
include Makefile

# Trees before 4.1 know no DEBUG_LEVEL, and old trees trip new compilers' warnings.
CXXFLAGS += -g0 -DNDEBUG -Wno-error -w -pipe
CFLAGS += -g0 -DNDEBUG -Wno-error -w -pipe

ifdef PRECOMPILED
heavy_objects := $(filter $(addprefix $(OBJ_DIR)/,db/%.o table/%.o utilities/%.o options/%.o),$(LIB_OBJECTS))
heavy_objects := $(filter-out $(OBJ_DIR)/utilities/transactions/lock/range/%,$(heavy_objects))
$(heavy_objects): private CXXFLAGS += -include precompiled.h
$(heavy_objects): | precompiled.h.gch

precompiled.h.gch:
	echo '#include "db/db_impl/db_impl.h"' > precompiled.h
	$(CXX) $(CXXFLAGS) $(PRECOMPILED_FLAGS) -x c++-header precompiled.h -o $@.part
	mv $@.part $@
else
# Old trees count on standard headers that newer libraries no longer pull in.
forced_headers := cstdint functional limits stdexcept string system_error sys/sysmacros.h
CXXFLAGS += $(addprefix -include ,$(forced_headers))
endif

# Old trees link jemalloc only where Facebook's own toolchain is found.
db_bench: EXEC_LDFLAGS += -ljemalloc

# What a program needs to link against this build, and what the build's progress counts toward.
.PHONY: settings
settings:
	@echo $(filter-out -W% -w -g -I.%,$(filter-out -isystem -include third-party/% $(forced_headers),$(CXXFLAGS))) > cxxflags
	@echo $(EXEC_LDFLAGS) $(LDFLAGS) -ljemalloc > ldflags
	@echo $(words $(LIB_OBJECTS) $(LIBOBJECTS) $(BENCH_OBJECTS) $(TESTUTIL) db_bench.o) > expected-objects

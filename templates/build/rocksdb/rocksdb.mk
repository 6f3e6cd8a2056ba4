# RocksDB's own Makefile, with additions that shorten the build and leave the machine code alone.
include Makefile

# Trees before 4.1 know no DEBUG_LEVEL, and old trees trip new compilers' warnings.
CXXFLAGS += -g0 -DNDEBUG -Wno-error -w -pipe
CFLAGS += -g0 -DNDEBUG -Wno-error -w -pipe

# Trees before 3.10 set no CPU flags, so their CRC32C would run in software. USE_SSE is not the remedy: on 3.10 to 5.9
# it displaces -march=native.
ifeq (,$(filter -march=% -mcpu=%,$(CXXFLAGS)))
CXXFLAGS += $(shell $(CXX) -march=native -fsyntax-only -x c++ /dev/null 2>/dev/null && echo -march=native)
endif

# The user's own flags come last, so that they win.
CXXFLAGS += $(MORE_CXXFLAGS)
CFLAGS += $(filter -O% -m% -flto%,$(MORE_CXXFLAGS))
LDFLAGS += $(MORE_CXXFLAGS)

# Outside a git repository, 2.6 leaves a definition out of this file. It writes the file whenever make starts.
$(shell f=util/build_version.cc; [ ! -f $$f ] || grep -q rocksdb_build_git_sha $$f || \
	echo 'const char* rocksdb_build_git_sha = "rocksdb_build_git_sha:$(FORCE_GIT_SHA)";' >>$$f)

# Each object lists the files that it was made of, so that a build of another commit can tell whether it may take it.
CXXFLAGS += -MMD

ifdef PRECOMPILED
CXXFLAGS += -fpch-deps
# Upstream's range locks are another project's code, with macros of their own.
own_objects := $(filter-out $(OBJ_DIR)/utilities/transactions/lock/range/%,$(patsubst %.cc,$(OBJ_DIR)/%.o,$(LIB_SOURCES)))
internal_sources := $(shell grep -lsE 'include "db/(db_impl/db_impl|column_family|version_set)\.h|_txn|_db_impl\.h' $(LIB_SOURCES))
db_objects := $(filter $(addprefix $(OBJ_DIR)/,db/%.o table/block_based/%.o $(internal_sources:.cc=.o)),$(own_objects))
base_objects := $(filter-out $(db_objects) %/xxhash.o %/build_version.o,$(own_objects))
$(db_objects): private CXXFLAGS += -include precompiled_db.h
$(db_objects): | precompiled_db.h.gch
$(base_objects): private CXXFLAGS += -include precompiled_base.h
$(base_objects): | precompiled_base.h.gch

precompiled_%.h.gch:
	$(CXX) $(CXXFLAGS) $(PRECOMPILED_FLAGS) -x c++-header precompiled_$*.h -o $@.part
	mv $@.part $@
else
# Old trees count on standard headers that newer libraries no longer pull in.
forced_headers := cstdint functional limits stdexcept string system_error sys/sysmacros.h
CXXFLAGS += $(addprefix -include ,$(forced_headers))
endif

# Old trees link jemalloc only where Facebook's own toolchain is found, and 2.6 does not link gflags.
db_bench: EXEC_LDFLAGS += -ljemalloc -lgflags
# Its own objects are listed as it is linked, so that it can be linked again with another allocator.
db_bench: private EXEC_LDFLAGS += $(file >db_bench-objects,$(filter %.o,$^))

# What a program needs to link against this build, and what the build's progress counts toward.
.PHONY: settings
settings:
	@echo $(filter-out -W% -w -g -I.% -MMD,$(filter-out -isystem -include third-party/% ./third-party/% $(forced_headers),$(CXXFLAGS))) > cxxflags
	@echo $(EXEC_LDFLAGS) $(LDFLAGS) -ljemalloc > ldflags
	@echo $(words $(LIB_OBJECTS) $(LIBOBJECTS) $(BENCH_OBJECTS) $(TESTUTIL) db_bench.o) > expected-objects

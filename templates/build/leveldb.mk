# LevelDB's db_bench with the flags of upstream's Release build. Upstream's CMake cannot make it without the
# googletest and benchmark submodules, which a source archive lacks.
flags := -std=c++11 -O3 -DNDEBUG -fno-exceptions -fno-rtti -pthread \
	-DLEVELDB_PLATFORM_POSIX=1 -DHAVE_SNAPPY=1 -DHAVE_FDATASYNC=1 -DHAVE_O_CLOEXEC=1
unused := %_test.cc db/c.cc db/dumpfile.cc db/leveldbutil.cc db/repair.cc util/env_windows.cc
sources := benchmarks/db_bench.cc leveldb_mapped_files.cc $(filter-out $(unused),$(sort $(wildcard db/*.cc table/*.cc util/*.cc)))
objects := $(sources:.cc=.o)

# Each product gets its name only when it is whole, so that an interrupted build can go on.
db_bench: $(objects)
	$(CXX) -pthread $^ -lsnappy -Wl,--no-as-needed -ljemalloc -o $@.part
	mv $@.part $@

%.o: %.cc first/util/testutil.h
	$(CXX) $(flags) -pipe -Ifirst -I. -Iinclude -c $< -o $@.part
	mv $@.part $@

# db_bench needs googletest only because the header of its value generator includes it. This one is found first.
first/util/testutil.h:
	mkdir -p $(@D)
	printf '%s\n' '#include "leveldb/slice.h"' '#include "util/random.h"' 'namespace leveldb { namespace test {' \
		'Slice CompressibleString(Random*, double, size_t, std::string*);' '} }' > $@.part
	mv $@.part $@

expected-objects:
	echo $(words $(objects)) > $@

.PHONY: flags
flags:
	@echo $(flags)

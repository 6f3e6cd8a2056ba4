// Lets the environment say how many table files LevelDB maps into memory. LevelDB offers that only to its tests.

#include <cstdlib>

#include "util/env_posix_test_helper.h"

namespace leveldb {

class EnvPosixTest {
 public:
  EnvPosixTest() {
    if (const char* limit = std::getenv("LEVELDB_MAPPED_FILES")) {
      EnvPosixTestHelper::SetReadOnlyMMapLimit(std::atoi(limit));
    }
  }
};

const EnvPosixTest kBeforeMain;

}  // namespace leveldb

// Read once, for the files that are too small to gain from precompiled_db.h.
#include <algorithm>
#include <cinttypes>
#include <condition_variable>
#include <deque>
#include <iomanip>
#include <list>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <thread>
#include <unordered_set>
#include "port/port.h"
#include "rocksdb/options.h"

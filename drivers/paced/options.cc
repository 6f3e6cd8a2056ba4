#include "options.h"

#include <rocksdb/convenience.h>
#include <rocksdb/env.h>
#include <rocksdb/utilities/options_util.h>
#include <rocksdb/version.h>

#include "database.h"
#include "failure.h"

namespace paced {
namespace {

rocksdb::Options OptionsInFile(const std::string& path) {
  rocksdb::DBOptions database;
  std::vector<rocksdb::ColumnFamilyDescriptor> families;
#if ROCKSDB_MAJOR >= 7
  const auto status = rocksdb::LoadOptionsFromFile(rocksdb::ConfigOptions(), path, &database, &families);
#else
  const auto status = rocksdb::LoadOptionsFromFile(path, rocksdb::Env::Default(), &database, &families);
#endif
  if (!status.ok()) Refuse("RocksDB " + RocksDbVersion() + " cannot use " + path + ": " + status.ToString());
  // RocksDB accepts only a file that begins with the default column family.
  return {database, families.front().options};
}

}  // namespace

rocksdb::Options ChosenOptions(const Settings& settings) {
  const auto base = settings.options_file.empty() ? rocksdb::Options() : OptionsInFile(settings.options_file);
  rocksdb::Options options;
  const auto status = rocksdb::GetOptionsFromString(base, settings.options, &options);
  if (!status.ok()) Refuse("RocksDB " + RocksDbVersion() + " does not accept --options: " + status.ToString());

  // A production OPTIONS file names production directories, where RocksDB would replay and then delete the WAL.
  options.wal_dir.clear();
  options.db_log_dir.clear();
  options.db_paths.clear();
  options.cf_paths.clear();
  options.create_if_missing = false;
  options.error_if_exists = false;
  return options;
}

}  // namespace paced

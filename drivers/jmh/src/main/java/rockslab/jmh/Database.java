package rockslab.jmh;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/**
 * The loaded database, in the folder that the system property {@code rockslab.db} names. A fork reuses the data of the
 * one before it where the shape is the same.
 */
@State(Scope.Benchmark)
public class Database {
  private static final Pattern FAMILIES = Pattern.compile("no_column_family|(\\d{1,4})_column_famil(?:y|ies)");
  private static final Map<String, String> COMPRESSIONS = Map.of("none", "kNoCompression",
      "snappy", "kSnappyCompression", "lz4", "kLZ4Compression", "zstd", "kZSTD", "zlib", "kZlibCompression");
  private static final String MARKER = "rockslab-data-set";
  /** The most reads that a fork checks byte for byte. A load checks all. */
  private static final int CHECKED_READS = 100_000;

  /** The families besides the default one. Each of them, and the default one, holds all the keys. */
  @Param("no_column_family") public String columnFamilyTestType;
  @Param("1000") public int keyCount;
  @Param("128") public int keySize;
  @Param("32768") public int valueSize;
  /** For each family. It is the default of the published releases; later ones would silently take four times that. */
  @Param("8388608") public long blockCacheSize;
  /** One of the keys of {@link #COMPRESSIONS}. */
  @Param("snappy") public String compression;

  RocksDB db;
  ColumnFamilyHandle[] families;
  private final List<AutoCloseable> options = new ArrayList<>();

  @Setup
  public void prepare() throws Exception {
    int familyCount = familyCount();
    require(keyCount > 0, "keyCount must be at least 1");
    require(keySize >= Records.MIN_KEY_SIZE, "keySize must be at least " + Records.MIN_KEY_SIZE);
    require(valueSize >= Records.MIN_VALUE_SIZE, "valueSize must be at least " + Records.MIN_VALUE_SIZE);
    require(COMPRESSIONS.containsKey(compression), "compression must be one of " + COMPRESSIONS.keySet());
    String folderName = System.getProperty("rockslab.db", "");
    require(!folderName.isEmpty(), "name a folder for the database with -Drockslab.db=FOLDER");
    Path folder = Files.createDirectories(Path.of(folderName));

    RocksDB.loadLibrary();
    Path marker = folder.resolve(MARKER);
    String shape = familyCount + " x " + keyCount + " x (" + keySize + " + " + valueSize + "), " + compression;
    if (!Files.exists(marker) || !Files.readString(marker).equals(shape)) {
      clear(folder, marker);
      open(folder, familyCount);
      load();
      close();
      Files.writeString(marker, shape);
    }
    open(folder, familyCount);
    System.out.println("rockslab: loaded RocksDB " + Library.logged(folder, Library.VERSION));
  }

  @TearDown
  public void close() throws Exception {
    for (ColumnFamilyHandle family : families) {
      family.close();
    }
    db.close();
    for (AutoCloseable option : options) {
      option.close();
    }
    options.clear();
  }

  Cursor cursor() {
    return new Cursor(families.length, keyCount);
  }

  int checkedReads() {
    return (int) Math.min(CHECKED_READS, (long) families.length * keyCount);
  }

  /** The check that is cheap enough for the timed code: a miss is the fastest read of all. */
  void checkSize(int size) {
    if (size != valueSize) {
      throw new IllegalStateException(size < 0
          ? "a key that was loaded is not found"
          : "a read returned " + size + " bytes, not " + valueSize);
    }
  }

  byte[] checkSize(byte[] value) {
    checkSize(value == null ? RocksDB.NOT_FOUND : value.length);
    return value;
  }

  void checkBytes(ByteBuffer value, Cursor at, byte[] scratch) {
    if (!value.equals(ByteBuffer.wrap(Records.stampValue(scratch, at.family, at.index)))) {
      throw new IllegalStateException("a read returned the wrong bytes for key " + at.index + " of family " + at.family);
    }
  }

  static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }

  private int familyCount() {
    Matcher matcher = FAMILIES.matcher(columnFamilyTestType);
    require(matcher.matches(), "columnFamilyTestType must be no_column_family or like 20_column_families");
    return matcher.group(1) == null ? 1 : 1 + Integer.parseInt(matcher.group(1));
  }

  private static void clear(Path folder, Path marker) throws IOException, RocksDBException {
    try (Stream<Path> files = Files.list(folder)) {
      require(Files.exists(marker) || files.findAny().isEmpty(),
          folder + " holds files that this suite did not write; name an empty folder");
    }
    Files.writeString(marker, "incomplete");
    try (Options defaults = new Options()) {
      RocksDB.destroyDB(folder.toString(), defaults);
    }
  }

  private void open(Path folder, int familyCount) throws RocksDBException {
    // Set by name, so that all else keeps the native library's defaults.
    Properties settings = new Properties();
    settings.setProperty("block_based_table_factory", "{block_cache=" + blockCacheSize + "}");
    settings.setProperty("compression", COMPRESSIONS.get(compression));

    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    for (int family = 0; family < familyCount; family++) {
      ColumnFamilyOptions familyOptions = ColumnFamilyOptions.getColumnFamilyOptionsFromProps(settings);
      require(familyOptions != null, "this release refuses the options " + settings);
      options.add(familyOptions);
      byte[] name = family == 0 ? RocksDB.DEFAULT_COLUMN_FAMILY : ("cf" + family).getBytes(StandardCharsets.UTF_8);
      descriptors.add(new ColumnFamilyDescriptor(name, familyOptions));
    }
    DBOptions dbOptions = new DBOptions().setCreateIfMissing(true).setCreateMissingColumnFamilies(true);
    options.add(dbOptions);
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    db = RocksDB.open(dbOptions, folder.toString(), descriptors, handles);
    families = handles.toArray(new ColumnFamilyHandle[0]);
  }

  private void load() throws RocksDBException {
    byte[] key = Records.blank(keySize);
    byte[] value = Records.blank(valueSize);
    try (WriteOptions unlogged = new WriteOptions().setDisableWAL(true)) {
      for (int family = 0; family < families.length; family++) {
        for (int index = 0; index < keyCount; index++) {
          db.put(families[family], unlogged, Records.stampKey(key, index), Records.stampValue(value, family, index));
        }
        // Flushes too, so every read meets table files and no compaction runs beside it.
        db.compactRange(families[family]);
        System.out.println("rockslab: filled family " + (family + 1) + " of " + families.length);
      }
    }
    Cursor at = cursor();
    for (long left = (long) families.length * keyCount; left > 0; left--) {
      at.advance();
      checkBytes(ByteBuffer.wrap(checkSize(db.get(families[at.family], Records.stampKey(key, at.index)))), at, value);
    }
  }
}

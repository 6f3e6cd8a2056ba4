package rockslab.jmh;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.util.Environment;

/** The rocksdbjni on the class path: {@code unpack FOLDER} its native library, or {@code describe SCRATCH_FOLDER} it. */
public final class Library {
  static final Pattern VERSION = Pattern.compile("RocksDB version: (\\S+)");
  private static final Pattern FAST_CRC = Pattern.compile("Fast CRC32 supported: (.+)");

  private Library() {}

  public static void main(String[] args) throws IOException, RocksDBException {
    if (args.length == 2 && args[0].equals("unpack")) {
      unpack(Path.of(args[1]));
    } else if (args.length == 2 && args[0].equals("describe")) {
      describe(Path.of(args[1]));
    } else {
      System.err.println("usage: Library unpack FOLDER | describe SCRATCH_FOLDER");
      System.exit(2);
    }
  }

  /** What the native code wrote into an open database's log: unlike a jar's name, that cannot be another library's. */
  static String logged(Path database, Pattern fact) throws IOException {
    Matcher matcher = fact.matcher(Files.readString(database.resolve("LOG"), StandardCharsets.ISO_8859_1));
    return matcher.find() ? matcher.group(1) : "unknown";
  }

  /**
   * RocksJava prefers any library on {@code java.library.path} to the one in its own jar. With that path set to this
   * folder, no system package is measured by mistake.
   */
  private static void unpack(Path folder) throws IOException {
    String name = Environment.getJniLibraryFileName("rocksdb");
    try (InputStream library = Library.class.getResourceAsStream("/" + name)) {
      if (library == null) {
        System.err.println("This jar has no " + name + " for this machine. Build one with -e rocksdbjni=source.");
        System.exit(1);
      }
      Files.copy(library, Files.createDirectories(folder).resolve(name), StandardCopyOption.REPLACE_EXISTING);
    }
  }

  private static void describe(Path scratch) throws IOException, RocksDBException {
    RocksDB.loadLibrary();
    try (Options options = new Options().setCreateIfMissing(true)) {
      RocksDB.open(options, scratch.toString()).close();
    }
    System.out.println("version: " + logged(scratch, VERSION));
    System.out.println("fast_crc32: " + logged(scratch, FAST_CRC));
    System.out.println("methods: "
        + Arrays.stream(Method.values()).filter(Method::isPresent).map(Method::name).collect(Collectors.joining(" ")));
    System.out.println("jvm: " + System.getProperty("java.vm.name") + " " + System.getProperty("java.runtime.version"));
  }
}

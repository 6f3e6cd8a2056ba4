package rockslab.jmh;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;

/** The ways to read one key. An operation is one call. */
@State(Scope.Thread)
public class GetBenchmarks {
  private Database data;
  private Cursor at;
  private ReadOptions readOptions;
  private byte[] key;
  private byte[] value;
  private ByteBuffer directKey;
  private ByteBuffer directValue;

  @Setup
  public void prepare(Database database, BenchmarkParams params) throws RocksDBException {
    data = database;
    at = data.cursor();
    readOptions = new ReadOptions();
    key = Records.blank(data.keySize);
    value = new byte[data.valueSize];
    directKey = Records.blankDirect(data.keySize);
    directValue = ByteBuffer.allocateDirect(data.valueSize);

    Method method = Method.timedBy(params);
    byte[] scratch = Records.blank(data.valueSize);
    for (int left = data.checkedReads(); left > 0; left--) {
      data.checkBytes(readIntoCleanBuffer(method), at, scratch);
    }
  }

  @TearDown
  public void close() {
    readOptions.close();
  }

  /** The library allocates the value. */
  @Benchmark
  public byte[] get() throws RocksDBException {
    at.advance();
    return data.checkSize(data.db.get(data.families[at.family], Records.stampKey(key, at.index)));
  }

  /** The value goes into the caller's array. */
  @Benchmark
  public byte[] preallocatedGet() throws RocksDBException {
    at.advance();
    data.checkSize(data.db.get(data.families[at.family], Records.stampKey(key, at.index), value));
    return value;
  }

  /** Key and value lie in the caller's direct buffers. */
  @Benchmark
  public ByteBuffer preallocatedByteBufferGet() throws RocksDBException {
    at.advance();
    ByteBuffer stamped = Records.stampKey(directKey, at.index);
    data.checkSize(data.db.get(data.families[at.family], readOptions, stamped, directValue.clear()));
    return directValue;
  }

  private ByteBuffer readIntoCleanBuffer(Method method) throws RocksDBException {
    Arrays.fill(value, (byte) 0);
    directValue.clear().put(value);
    switch (method) {
      case get:
        return ByteBuffer.wrap(get());
      case preallocatedGet:
        return ByteBuffer.wrap(preallocatedGet());
      case preallocatedByteBufferGet:
        return preallocatedByteBufferGet();
      default:
        throw new IllegalStateException("no check for " + method);
    }
  }
}

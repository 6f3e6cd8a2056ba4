package rockslab.jmh;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.rocksdb.ByteBufferGetStatus;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** The ways to read a batch. An operation is one call, which reads {@code multiGetSize} keys. */
@State(Scope.Thread)
public class MultiGetBenchmarks {
  @Param("10") public int multiGetSize;

  private Database data;
  private Cursor at;
  private ReadOptions readOptions;
  private final List<ColumnFamilyHandle> families = new ArrayList<>();
  private final List<byte[]> keys = new ArrayList<>();
  private final List<ByteBuffer> directKeys = new ArrayList<>();
  private final List<ByteBuffer> directValues = new ArrayList<>();

  @Setup
  public void prepare(Database database, BenchmarkParams params) throws RocksDBException {
    data = database;
    Database.require(0 < multiGetSize && multiGetSize < data.keyCount,
        "multiGetSize must be at least 1 and smaller than keyCount (" + data.keyCount + ")");
    Method method = Method.timedBy(params);
    at = data.cursor();
    readOptions = new ReadOptions();
    for (int slot = 0; slot < multiGetSize; slot++) {
      families.add(data.families[0]);
      if (method == Method.multiGetByteBuffers) {
        directKeys.add(Records.blankDirect(data.keySize));
        directValues.add(ByteBuffer.allocateDirect(data.valueSize));
      } else {
        keys.add(Records.blank(data.keySize));
      }
    }

    Cursor expected = data.cursor();
    byte[] scratch = Records.blank(data.valueSize);
    for (int left = data.checkedReads(); left > 0; left -= multiGetSize) {
      List<ByteBuffer> values = readIntoCleanBuffers(method);
      for (int slot = 0; slot < multiGetSize; slot++) {
        expected.advance();
        data.checkBytes(values.get(slot), expected, scratch);
      }
    }
  }

  @TearDown
  public void close() {
    readOptions.close();
  }

  /** The library allocates the values. The name is the published one; its 10 is not the size of the batch. */
  @Benchmark
  public List<byte[]> multiGet10() throws RocksDBException {
    for (int slot = 0; slot < multiGetSize; slot++) {
      advance(slot);
      Records.stampKey(keys.get(slot), at.index);
    }
    List<byte[]> values =
        data.families.length == 1 ? data.db.multiGetAsList(keys) : data.db.multiGetAsList(families, keys);
    for (int slot = 0; slot < multiGetSize; slot++) {
      data.checkSize(values.get(slot));
    }
    return values;
  }

  /** Keys and values lie in the caller's direct buffers. */
  @Benchmark
  public List<ByteBuffer> multiGetByteBuffers() throws RocksDBException {
    for (int slot = 0; slot < multiGetSize; slot++) {
      advance(slot);
      Records.stampKey(directKeys.get(slot), at.index);
      directValues.get(slot).clear();
    }
    // The overloads without options would make native ones for each call, and never close them.
    List<ByteBufferGetStatus> results = data.families.length == 1
        ? data.db.multiGetByteBuffers(readOptions, directKeys, directValues)
        : data.db.multiGetByteBuffers(readOptions, families, directKeys, directValues);
    for (int slot = 0; slot < multiGetSize; slot++) {
      ByteBufferGetStatus result = results.get(slot);
      data.checkSize(result.status.getCode() == Status.Code.Ok ? result.requiredSize : RocksDB.NOT_FOUND);
    }
    return directValues;
  }

  private void advance(int slot) {
    at.advance();
    families.set(slot, data.families[at.family]);
  }

  private List<ByteBuffer> readIntoCleanBuffers(Method method) throws RocksDBException {
    byte[] zeros = new byte[data.valueSize];
    directValues.forEach(value -> value.clear().put(zeros));
    switch (method) {
      case multiGet10:
        return multiGet10().stream().map(ByteBuffer::wrap).collect(Collectors.toList());
      case multiGetByteBuffers:
        return multiGetByteBuffers();
      default:
        throw new IllegalStateException("no check for " + method);
    }
  }
}

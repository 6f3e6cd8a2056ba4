package rockslab.jmh;

import java.nio.ByteBuffer;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;

/** Each benchmark method, with the call that a release must have for it. */
enum Method {
  get("get", ColumnFamilyHandle.class, byte[].class),
  preallocatedGet("get", ColumnFamilyHandle.class, byte[].class, byte[].class),
  preallocatedByteBufferGet("get", ColumnFamilyHandle.class, ReadOptions.class, ByteBuffer.class, ByteBuffer.class),
  multiGet10("multiGetAsList", List.class, List.class),
  multiGetByteBuffers("multiGetByteBuffers", ReadOptions.class, List.class, List.class, List.class);

  private final String call;
  private final Class<?>[] parameters;

  Method(String call, Class<?>... parameters) {
    this.call = call;
    this.parameters = parameters;
  }

  static Method timedBy(BenchmarkParams params) {
    String benchmark = params.getBenchmark();
    Method method = valueOf(benchmark.substring(benchmark.lastIndexOf('.') + 1));
    Database.require(method.isPresent(), method + " is absent from this release of RocksJava");
    return method;
  }

  boolean isPresent() {
    try {
      RocksDB.class.getMethod(call, parameters);
      return true;
    } catch (NoSuchMethodException absent) {
      return false;
    }
  }
}

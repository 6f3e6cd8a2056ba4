package rockslab.jmh;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What the keys and values look like. A key starts with its index. A value starts and ends with its family and index,
 * so no two are alike; the rest is one repeated byte, which compresses as well as the published values did.
 */
final class Records {
  static final int MIN_KEY_SIZE = Integer.BYTES;
  static final int MIN_VALUE_SIZE = Long.BYTES;
  private static final byte FILLER = '0';

  private Records() {}

  static byte[] blank(int size) {
    byte[] bytes = new byte[size];
    Arrays.fill(bytes, FILLER);
    return bytes;
  }

  static ByteBuffer blankDirect(int size) {
    return ByteBuffer.allocateDirect(size).put(blank(size)).clear();
  }

  /** Allocates nothing, so that the GC profiler sees only what the library allocates. */
  static byte[] stampKey(byte[] key, int index) {
    key[0] = (byte) (index >>> 24);
    key[1] = (byte) (index >>> 16);
    key[2] = (byte) (index >>> 8);
    key[3] = (byte) index;
    return key;
  }

  static ByteBuffer stampKey(ByteBuffer key, int index) {
    return key.clear().putInt(0, index);
  }

  static byte[] stampValue(byte[] value, int family, int index) {
    long stamp = (long) family << 32 | index;
    ByteBuffer.wrap(value).putLong(value.length - Long.BYTES, stamp).putLong(0, stamp);
    return value;
  }
}

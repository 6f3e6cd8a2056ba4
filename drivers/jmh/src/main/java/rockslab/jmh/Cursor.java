package rockslab.jmh;

/** Visits every key of every family, then starts again. Each move goes to the next key and the next family. */
final class Cursor {
  private final int families;
  private final int keys;
  private int firstFamily = -1;
  int family;
  int index;

  Cursor(int families, int keys) {
    this.families = families;
    this.keys = keys;
    this.index = keys - 1;
  }

  void advance() {
    if (++index == keys) {
      index = 0;
      firstFamily = following(firstFamily);
      family = firstFamily;
    } else {
      family = following(family);
    }
  }

  private int following(int current) {
    return current + 1 == families ? 0 : current + 1;
  }
}

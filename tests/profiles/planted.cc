// Preloaded into db_bench, this adds a slow function to every read of a block.
#include <sys/syscall.h>
#include <unistd.h>

extern "C" __attribute__((noinline)) void planted_slow_function() {
  for (volatile int spin = 0; spin < 20000; spin = spin + 1) {
  }
}

extern "C" ssize_t pread(int file, void* buffer, size_t size, off_t offset) {
  planted_slow_function();
  return syscall(SYS_pread64, file, buffer, size, offset);
}

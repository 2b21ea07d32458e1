#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  setenv("KERNELC_VERIFY_IR", "1", 1);
  return doctest::Context(argc, argv).run();
}

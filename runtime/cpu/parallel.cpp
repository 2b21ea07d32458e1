#include "runtime/cpu/parallel.hpp"

#include <pthread.h>
#include <strings.h>

#include <cstdlib>
#include <memory>

#include "runtime/cpu/standing_region.hpp"

namespace kernelc {
namespace {

// Each calling thread has a region. Unlike a `thread_local`, it is still there for the handlers of `exit`.
pthread_key_t region_key;

std::unique_ptr<StandingRegion> take_own_region() {
  std::unique_ptr<StandingRegion> region(static_cast<StandingRegion*>(pthread_getspecific(region_key)));
  pthread_setspecific(region_key, nullptr);
  return region;
}

// A forked child has none of the region's threads, so it must neither use them nor wait for them to end.
void forget_own_region() { pthread_setspecific(region_key, nullptr); }

[[gnu::constructor]] void make_region_key() {
  pthread_key_create(&region_key, [](void* region) { delete static_cast<StandingRegion*>(region); });
  pthread_atfork(nullptr, nullptr, forget_own_region);
}

}  // namespace

std::chrono::milliseconds spinning_time() {
  static const bool is_passive = [] {
    const char* policy = std::getenv("OMP_WAIT_POLICY");
    return policy != nullptr && strcasecmp(policy, "passive") == 0;
  }();
  return std::chrono::milliseconds(is_passive ? 0 : 10);
}

void in_parallel(int threads, const TeamWork& work) {
  if (threads == 1) return work(0, 1);
  // While it is out of the key, a run from a callback of `work` makes its own.
  std::unique_ptr<StandingRegion> region = take_own_region();
  if (!region || region->threads_asked() < threads) {
    region.reset();
    region = std::make_unique<StandingRegion>(threads);
  }
  region->run(threads, work);
  take_own_region().reset();
  pthread_setspecific(region_key, region.release());
}

}  // namespace kernelc

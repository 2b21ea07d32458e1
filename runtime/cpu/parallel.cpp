#include "runtime/cpu/parallel.hpp"

#include <pthread.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>

#include "runtime/cpu/deputy.hpp"
#include "runtime/cpu/openmp.hpp"
#include "support/plain_stream.hpp"
#include "support/thread_id.hpp"

// libgomp keeps a pool of threads for each thread that leads a team. A forked child's main thread inherits
// its pool, but not the threads in it, and would wait for them for ever. So a deputy leads that thread's
// teams.

namespace kernelc {
namespace {

bool may_have_dead_pool = false;
Deputy* deputy = nullptr;

void note_fork() {
  may_have_dead_pool = true;
  deputy = nullptr;
}

/// Whether this process came from `fork` with no `exec` since. See proc_pid_stat(5).
bool is_forked_child() {
  constexpr unsigned long forked_without_exec = 0x40;
  std::ifstream file("/proc/self/stat");
  const std::string text(std::istreambuf_iterator<char>(file), {});
  auto fields = plain(std::istringstream(text.substr(text.rfind(')') + 1)));
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  unsigned long flags = 0;
  return fields >> flags && (flags & forked_without_exec) != 0;
}

OpenMp start_openmp() {
  // Another library may have made the pool, before a fork that we did not see.
  if (OpenMp::is_loaded() && is_forked_child()) note_fork();
  pthread_atfork(nullptr, nullptr, note_fork);
  return {};
}

}  // namespace

void in_parallel(int threads, const TeamWork& work) {
  if (threads == 1) return work(0, 1);
  static const OpenMp openmp = start_openmp();
  threads = std::min(threads, openmp.thread_limit());
  if (threads == 1 || !may_have_dead_pool || !is_main_thread()) return openmp.run_team(threads, work);
  if (deputy == nullptr) deputy = new Deputy(openmp);
  deputy->run_team(threads, work);
}

}  // namespace kernelc

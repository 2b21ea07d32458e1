#pragma once

namespace kernelc::cli {

// What happens before SIGINT, SIGTERM or SIGHUP ends the process. The text must last until it is replaced,
// and null asks for nothing. After either call, a limit on file size fails a write and ends no process.

void remove_on_signal(const char* path);
void say_on_signal(const char* message);

}  // namespace kernelc::cli

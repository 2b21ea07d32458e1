#pragma once

namespace kernelc::study {

/// From now on SIGINT, SIGTERM and SIGHUP leave a message before they end the process. A closed pipe or a
/// limit on file size fails a write, and ends nothing.
void watch_for_signals();

// What else they do first. The text must last until the request is taken back.

/// For a few files at a time.
void remove_on_signal(const char* path);
void keep_on_signal(const char* path);
/// Null brings the usual message back.
void say_on_signal(const char* message);

}  // namespace kernelc::study

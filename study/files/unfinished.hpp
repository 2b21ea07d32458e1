// What a signal that ends the process would leave unfinished. The library handles no signal itself.
#pragma once

namespace kernelc::study {

// The text that these take must last until the request is taken back.

/// For up to 64 files at a time. Any more would be left behind.
void remove_on_signal(const char* path);
void keep_on_signal(const char* path);
/// Null takes it back.
void say_on_signal(const char* advice);

/// For a signal handler: removes those files, and gives the advice or null.
[[nodiscard]] const char* abandon_unfinished() noexcept;

}  // namespace kernelc::study

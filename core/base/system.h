#pragma once

#include <cstddef>
#include <optional>
#include <string>

/// Facts about the host, from Linux.
namespace gpuworth::system {

std::string processor_name();
std::string os_name();
/// Not /proc/self/exe, which is the dynamic linker if that started the program. Empty if it cannot be found.
std::string find_executable_path();
/// Today in UTC, as 2030-12-31.
std::string date();
size_t core_count();
/// As many threads as were asked for, up to one a core; with no request, every core.
size_t threads_granted(std::optional<size_t> requested);
size_t last_level_cache_bytes();

/// What this process can still take without swapping, within the limits of its cgroups, v1 or v2.
/// `root_directory` holds proc/ and sys/.
size_t available_memory(const char* root_directory = "/");
size_t resident_memory();
/// The most that has been resident since `reset_peak_memory`.
size_t peak_memory();
void reset_peak_memory();

/// Waits, for at most a moment, until no other thread of this process is running.
void wait_for_other_threads();

}  // namespace gpuworth::system

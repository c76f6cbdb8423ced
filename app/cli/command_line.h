#pragma once

#include "app/cli/commands/commands.h"

namespace gpuworth {

struct Invocation {
  Command* command;
  Options options;
};

/// Nothing if the line only asked for help or the version, which has been printed. Throws `InputError`.
std::optional<Invocation> parse_command_line(int argc, char** argv, const BackendRegistry& registry);

}  // namespace gpuworth

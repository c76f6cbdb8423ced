#pragma once

#include "backends/plugin/plugin_operation.h"

namespace gpuworth {

/// Sets the descriptor's sizes, arrays, cost and inputs from the operation's signature.
void apply_signature(PluginOperation& operation);

/// What the plugin's code and formulas are given for `shape`.
plugin::Size get_plugin_size(const Shape& shape);

}  // namespace gpuworth

#pragma once

#include <nlohmann/json.hpp>

#include "core/backend/device.h"

namespace gpuworth {

using Json = nlohmann::ordered_json;

/// Indented, with anything that is not UTF-8, such as an odd file name, replaced.
std::string to_text(const Json& json);

Json to_json(const DeviceInfo& device);

}  // namespace gpuworth

#include "core/results/shape_json.h"

#include "core/base/error.h"

namespace gpuworth {

size_t parse_side(const ParsedJson& json, size_t max_side) {
  const auto side = json.get<size_t>();
  if (side == 0 || side > max_side) throw InputError("a size of {}", json.dump());
  return side;
}

Shape parse_shape_json(const ParsedJson& json, Operations operations) {
  const auto type_name = json.at("type").get<std::string>();
  const auto type = enum_named<ElementType>(type_name);
  if (!type) throw InputError("unknown type '{}'", type_name);
  return {&parse_operation(operations, "op", json.at("op").get<std::string>()),
          *type,
          parse_side(json.at("m")),
          parse_side(json.at("n")),
          parse_side(json.at("k")),
          parse_side(json.at("batch")),
          json.at("shared_a"),
          json.at("shared_b")};
}

}  // namespace gpuworth

#include "reference/onnx_io/schema_attributes.h"

#include <onnx/defs/schema.h>

namespace conformance {

bool has_attribute(const Schema& schema, std::string_view name) {
  return onnx::OpSchemaRegistry::Schema(schema.op, schema.version, schema.domain)
      ->attributes()
      .contains(std::string(name));
}

}  // namespace conformance

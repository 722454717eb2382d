#include "core/formats/safetensors/safetensors_export.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/safetensors/safetensors_dtypes.h"
#include "core/formats/safetensors/safetensors_writer.h"
#include "core/io/transaction.h"

namespace loupe::safetensors {
namespace {

DType stored_as(const Source& values) {
    const DType dtype = values.dtype().underlying();
    if (why_unfit(dtype, values.shape()).empty()) return dtype;
    if (dtype.small_float_format()) return DType::Float32;
    if (dtype.is_integer()) return dtype.kind() == DType::Kind::Signed ? DType::Int8 : DType::UInt8;
    throw Error(ErrorKind::NotImplemented, why_unfit(values.dtype(), values.shape()));
}

/// Only the file has metadata, so that of a group or tensor goes under "owner/key".
void add_attributes(const Export& job, const std::string& owner, const std::vector<Attribute>& attributes,
                    std::map<std::string, bool>& is_plain_by_key, Contents& contents) {
    for (const Attribute& attribute : attributes) {
        const std::string key = owner.empty() ? attribute.name : owner + "/" + attribute.name;
        const Tensor values = attribute.exact();
        const bool is_text = values.shape().ndim() == 0 && values.dtype().kind() == DType::Kind::Text;
        if (is_plain_by_key.emplace(key, is_text && owner.empty()).second) {
            contents.metadata.push_back(MetadataPair::of(key, values));
        } else {
            job.note(fmt::format("the attribute '{}' is left out, since another has that name", key));
        }
    }
}

void write_export(const Export& job) {
    Contents contents;
    std::map<std::string, bool> is_plain_by_key;
    for (const auto& [group, attributes] : job.attributes) {
        add_attributes(job, group, attributes, is_plain_by_key, contents);
    }
    for (const ExportedTensor& tensor : job.tensors) {
        const std::string name = tensor.name.empty() && job.tensors.size() == 1 ? "data" : tensor.name;
        contents.tensors.push_back(Outgoing::of(name, tensor.values, tensor.stored));
        add_attributes(job, name, tensor.attributes, is_plain_by_key, contents);
    }
    const auto changed = std::ranges::find_if(is_plain_by_key, [](const auto& pair) { return !pair.second; });
    if (changed != is_plain_by_key.end()) {
        job.note(
            fmt::format("attributes such as '{}' become text in the file's metadata, since safetensors has no other",
                        changed->first));
    }
    contents.write(job.output.create(""), job.device, job.progress);
}

}  // namespace

const Exporter& exporter() {
    static constexpr Exporter instance{.extensions = "safetensors",
                                       .holds_several = true,
                                       .holds_attributes = true,
                                       .stored_as = stored_as,
                                       .write = write_export};
    return instance;
}

}  // namespace loupe::safetensors

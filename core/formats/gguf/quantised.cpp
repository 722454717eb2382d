#include "core/formats/gguf/quantised.h"

#include <algorithm>

#include "core/formats/gguf/dequantise.h"
#include "core/source/coded_source.h"

namespace loupe::gguf {
namespace {

struct BlockForm {
    const Quantisation* quantisation = nullptr;
    std::int64_t block_bytes = 0;
    std::endian order = std::endian::little;

    void make_little_endian(std::span<std::byte> blocks) const {
        if (order == std::endian::little) return;
        for (; !blocks.empty(); blocks = blocks.subspan(block_bytes)) {
            for (const auto [offset, size] : quantisation->numbers) std::ranges::reverse(blocks.subspan(offset, size));
        }
    }
};

std::vector<Attribute> facts_of_cell(const Bytes& blocks, const BlockForm& form, std::int64_t position) {
    const Quantisation& type = *form.quantisation;
    const std::int64_t block = position / type.block_elements;
    std::string bytes = blocks.read_text({block * form.block_bytes, form.block_bytes});
    form.make_little_endian(std::as_writable_bytes(std::span(bytes)));
    Unpacked unpacked;
    type.unpack(reinterpret_cast<const std::uint8_t*>(bytes.data()), 1, unpacked);

    const std::int64_t index = position % type.block_elements;
    const std::int64_t group = index / Unpacked::group_elements;
    const int code = static_cast<std::int8_t>(unpacked.codes[index]);
    std::vector<Attribute> facts{{"code", std::to_string(code)}};
    std::string level = type.zero_code == 0 ? "code" : "(code − " + std::to_string(type.zero_code) + ")";
    if (type.levels != nullptr) {
        level = "level";
        facts.push_back({level, Scalar(static_cast<float>((*type.levels)[code]) * type.level_step).to_string()});
    }
    facts.push_back({"scale", Scalar(unpacked.scales[group] / type.level_step).to_string()});
    if (type.has_minimum) facts.push_back({"minimum", Scalar(unpacked.minimums[group]).to_string()});
    facts.push_back({"formula", "scale × " + level + (type.has_minimum ? " + minimum" : "")});
    facts.push_back({"block", std::to_string(block)});
    return facts;
}

}  // namespace

bool can_dequantise(const TensorType& type) {
    return supported_dequantisers().front()->find(type.name) != nullptr;
}

StoredTensor open_quantised(BytesPtr blocks, const TensorType& type, std::endian order, const Shape& shape) {
    const Dequantiser* const dequantiser = supported_dequantisers().front();
    const BlockForm form{dequantiser->find(type.name), type.block_bytes, order};
    const auto decode = [dequantiser, form](std::byte* first, std::int64_t count, std::byte* values) {
        const std::span bytes(first, static_cast<std::size_t>(count * form.block_bytes));
        form.make_little_endian(bytes);
        dequantiser->dequantise(*form.quantisation, form.block_bytes, bytes, values);
    };
    StoredTensor stored;
    stored.storage = std::make_shared<CodedSource>(blocks, BlockCoding{type.block_elements, type.block_bytes, decode},
                                                   shape, DType::Float32);
    stored.cell_facts = [blocks = std::move(blocks), form](std::int64_t position) {
        return facts_of_cell(*blocks, form, position);
    };
    return stored;
}

}  // namespace loupe::gguf

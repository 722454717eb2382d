#include "core/formats/text_table/encoding.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/io/byte_reader.h"
#include "core/jobs/parse_watch.h"
#include "core/tensor/error.h"
#include "core/tensor/utf8.h"

namespace loupe::text_table {
namespace {

class Utf16Text final : public Bytes {
public:
    Utf16Text(BytesPtr units, std::endian order) : units_(std::move(units)), order_(order) {
        for (std::int64_t block = 0; block * block_bytes < units_->size_bytes(); ++block) {
            // The pass over the rows, which comes next, is the one to count.
            ParseWatch::reach(0);
            block_ends_.push_back(size_bytes() + std::ssize(converted(block)));
        }
    }

    const std::string& name() const override { return units_->name(); }
    std::int64_t size_bytes() const override { return block_ends_.empty() ? 0 : block_ends_.back(); }

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        require({offset_bytes, std::ssize(bytes)});
        for (auto end = std::ranges::upper_bound(block_ends_, offset_bytes); !bytes.empty(); ++end) {
            const std::string text = converted(end - block_ends_.begin());
            const std::int64_t start_bytes = end == block_ends_.begin() ? 0 : *(end - 1);
            if (start_bytes + std::ssize(text) != *end)
                throw Error(ErrorKind::BadFile, name() + ": the file has changed since it was opened");
            const std::int64_t count = std::min<std::int64_t>(*end - offset_bytes, std::ssize(bytes));
            std::copy_n(std::as_bytes(std::span(text)).begin() + (offset_bytes - start_bytes), count, bytes.begin());
            bytes = bytes.subspan(static_cast<std::size_t>(count));
            offset_bytes += count;
        }
    }

private:
    static constexpr std::int64_t block_bytes = 1 << 16;

    /// A pair of surrogates belongs to the block of its second half.
    std::string converted(std::int64_t block) const {
        const std::int64_t start_bytes = std::max<std::int64_t>(0, block * block_bytes - 2);
        const std::int64_t end_bytes = std::min((block + 1) * block_bytes, units_->size_bytes());
        const std::string raw = units_->read_text({start_bytes, end_bytes - start_bytes});
        const auto unit = [&](std::size_t at) -> char32_t { return load_number<std::uint16_t>(&raw[at], order_); };
        const auto is_first_half = [](char32_t half) { return half >> 10 == 0xd800 >> 10; };
        std::string text;
        for (std::size_t at = block == 0 ? 0 : 2; at + 1 < raw.size(); at += 2) {
            char32_t character = unit(at);
            if (character >> 10 == 0xdc00 >> 10 && at > 0 && is_first_half(unit(at - 2)))
                character = 0x10000 + ((unit(at - 2) & 0x3ff) << 10) + (character & 0x3ff);
            if (character < 0x80) {
                text += static_cast<char>(character);
            } else if (!is_first_half(character)) {
                append_utf8(text, character);
            }
        }
        return text;
    }

    BytesPtr units_;
    std::endian order_;
    std::vector<std::int64_t> block_ends_;
};

/// Without a mark, ASCII in UTF-16 shows by a NUL in every other byte.
std::optional<std::endian> unmarked_order(std::string_view start) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        std::size_t plain_count = 0;
        for (std::size_t at = 0; at + 1 < start.size(); at += 2) {
            const auto unit = load_number<std::uint16_t>(&start[at], order);
            plain_count += (unit >= ' ' && unit < 0x7f) || unit == '\t' || unit == '\n' || unit == '\r' ? 1 : 0;
        }
        if (start.size() >= 4 && plain_count * 10 >= start.size() / 2 * 9) return order;
    }
    return std::nullopt;
}

}  // namespace

BytesPtr narrow_text(const BytesPtr& file, std::int64_t limit_bytes) {
    const std::string start = file->read_start(512);
    const auto after = [&](std::int64_t mark_bytes) {
        return bytes_within(file, {mark_bytes, std::min(limit_bytes, file->size_bytes() - mark_bytes)});
    };
    if (start.starts_with("\xff\xfe")) return std::make_shared<Utf16Text>(after(2), std::endian::little);
    if (start.starts_with("\xfe\xff")) return std::make_shared<Utf16Text>(after(2), std::endian::big);
    if (const auto order = unmarked_order(start)) return std::make_shared<Utf16Text>(after(0), *order);
    const std::int64_t mark_bytes = start.starts_with("\xef\xbb\xbf") ? 3 : 0;
    return bytes_within(file, {mark_bytes, file->size_bytes() - mark_bytes});
}

std::string to_utf8(std::string_view text) {
    if (is_utf8(text)) return std::string(text);
    // From 0x80 on. The rest agrees with Unicode.
    constexpr std::u32string_view differing = U"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
    static_assert(differing.size() == 32);
    std::string result;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        append_utf8(result, byte >= 0x80 && byte < 0xa0 ? differing[byte - 0x80] : byte);
    }
    return result;
}

}  // namespace loupe::text_table

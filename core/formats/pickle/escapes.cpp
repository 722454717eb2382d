#include "core/formats/pickle/escapes.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <mutex>
#include <vector>

#include "core/tensor/error.h"
#include "core/tensor/utf8.h"

namespace loupe::pickle {
namespace {

/// \U0001f600
constexpr std::size_t longest_escape_bytes = 10;

/// Removes the first character of a Quoted or RawUnicode string. A backslash that starts no escape stands for itself.
char32_t take_escaped(std::string_view& spelled, Spelling spelling) {
    const auto take = [&](std::size_t count, std::uint32_t character) {
        spelled.remove_prefix(count);
        return static_cast<char32_t>(character);
    };
    if (spelled.front() != '\\' || spelled.size() == 1) return take(1, static_cast<unsigned char>(spelled.front()));
    const char letter = spelled[1];
    const bool is_quoted = spelling == Spelling::Quoted;
    const std::size_t digits = is_quoted ? (letter == 'x' ? 2 : 0) : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    if (digits > 0 && spelled.size() >= 2 + digits) {
        std::uint32_t number = 0;
        const char* const end = spelled.data() + 2 + digits;
        if (std::from_chars(end - digits, end, number, 16).ptr == end) return take(2 + digits, number);
    }
    const std::size_t simple = is_quoted ? std::string_view("\\'\"nrt").find(letter) : std::string_view::npos;
    return simple == std::string_view::npos ? take(1, '\\') : take(2, "\\'\"\n\r\t"[simple]);
}

class UnescapedBytes final : public Bytes {
public:
    UnescapedBytes(BytesPtr spelled, Spelling spelling, std::optional<std::int64_t> size_bytes)
        : spelled_(std::move(spelled)), spelling_(spelling) {
        size_bytes_ = size_bytes ? *size_bytes : place_before(INT64_MAX).plain_bytes;
    }

    const std::string& name() const override { return spelled_->name(); }
    std::int64_t size_bytes() const override { return size_bytes_; }

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        require({offset_bytes, std::ssize(bytes)});
        std::string block;
        for (Place place = place_before(offset_bytes); !bytes.empty();) {
            if (place.spelled_bytes == spelled_->size_bytes()) throw damage("ends early");
            const std::int64_t skipped = offset_bytes - place.plain_bytes;
            place = decode_block(place, block);
            const auto count = std::min<std::int64_t>(std::ssize(block) - skipped, std::ssize(bytes));
            if (count <= 0) continue;
            std::memcpy(bytes.data(), block.data() + skipped, static_cast<std::size_t>(count));
            bytes = bytes.subspan(static_cast<std::size_t>(count));
            offset_bytes += count;
        }
    }

private:
    static constexpr std::size_t block_bytes = 32 << 10;

    struct Place {
        std::int64_t spelled_bytes = 0;
        std::int64_t plain_bytes = 0;
    };

    Error damage(const std::string& cause) const {
        return {ErrorKind::BadFile, name() + ": the pickle is damaged: the data of an array " + cause};
    }

    Place place_before(std::int64_t offset_bytes) const {
        const std::lock_guard lock(mutex_);
        std::string block;
        while (places_.back().plain_bytes < offset_bytes && places_.back().spelled_bytes < spelled_->size_bytes()) {
            places_.push_back(decode_block(places_.back(), block));
        }
        return *(std::ranges::upper_bound(places_, offset_bytes, {}, &Place::plain_bytes) - 1);
    }

    /// Returns the place after the block.
    Place decode_block(Place from, std::string& block) const {
        const std::int64_t left_bytes = spelled_->size_bytes() - from.spelled_bytes;
        const std::string spelled = spelled_->read_text(
            {from.spelled_bytes, std::min<std::int64_t>(left_bytes, block_bytes + longest_escape_bytes)});
        std::size_t taken = std::min(spelled.size(), block_bytes);
        block.resize(spelled.size());
        char* next = block.data();
        bool is_wide = false;
        if (spelling_ == Spelling::Utf8) {
            if (taken < spelled.size() && static_cast<unsigned char>(spelled[taken - 1]) >= 0xc0) ++taken;
            // Without branches: in binary data, every other character has two bytes.
            unsigned before = 0;
            for (const unsigned char byte : std::string_view(spelled).substr(0, taken)) {
                *next = static_cast<char>(byte ^ ((((before << 6) ^ 0x80U) & 0xc0U) * (byte >> 7)));
                next += byte < 0xc0 ? 1 : 0;
                is_wide |= byte > 0xc3;
                before = byte;
            }
        } else {
            std::string_view rest = spelled;
            while (spelled.size() - rest.size() < taken) {
                const char32_t character = take_escaped(rest, spelling_);
                is_wide |= character > 0xff;
                *next++ = static_cast<char>(character);
            }
            taken = spelled.size() - rest.size();
        }
        if (is_wide) throw damage("is not Latin-1");
        block.resize(static_cast<std::size_t>(next - block.data()));
        return {from.spelled_bytes + static_cast<std::int64_t>(taken), from.plain_bytes + std::ssize(block)};
    }

    BytesPtr spelled_;
    Spelling spelling_;
    std::int64_t size_bytes_ = 0;
    mutable std::mutex mutex_;
    /// The start of each block so far.
    mutable std::vector<Place> places_{Place{}};
};

}  // namespace

std::string unescaped_text(std::string_view spelled, Spelling spelling) {
    std::string text;
    if (spelling == Spelling::Quoted) {
        while (!spelled.empty()) text += static_cast<char>(take_escaped(spelled, spelling));
        return unescaped_text(text, Spelling::Plain);
    }
    if (spelling != Spelling::RawUnicode && is_utf8(spelled)) return std::string(spelled);
    if (spelling == Spelling::Plain) {
        for (const unsigned char byte : spelled) append_utf8(text, byte);
        return text;
    }
    while (!spelled.empty()) {
        append_utf8(text, spelling == Spelling::Utf8 ? take_utf8(spelled).value_or(U'\ufffd')
                                                     : take_escaped(spelled, spelling));
    }
    return text;
}

BytesPtr unescaped_bytes(BytesPtr spelled, Spelling spelling, std::optional<std::int64_t> size_bytes) {
    if (spelling == Spelling::Plain) return spelled;
    return std::make_shared<UnescapedBytes>(std::move(spelled), spelling, size_bytes);
}

}  // namespace loupe::pickle

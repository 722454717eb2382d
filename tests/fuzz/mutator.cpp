#include "tests/fuzz/mutator.h"

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <random>
#include <utility>
#include <vector>

#include "core/io/save/journal_file.h"
#include "core/io/zip/zip_archive.h"

namespace loupe::fuzz {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

std::string low_bytes(std::uint64_t number, std::size_t size_bytes) {
    std::string bytes;
    append_number(bytes, number);
    return bytes.substr(0, size_bytes);
}

std::string as_varint(std::uint64_t number) {
    std::string bytes;
    protozero::add_varint_to_buffer(&bytes, number);
    return bytes;
}

Members members_of(const std::string& input) {
    Members members;
    try {
        const auto archive = ZipArchive::open(bytes_in_memory(input, "input"));
        for (const ZipMember& member : archive->members())
            members.emplace_back(member.name, archive->read_start(member, 1 << 14));
    } catch (const Error&) {
        members.clear();
    }
    return members;
}

std::string stored_zip(const Members& members) {
    using namespace std::string_literals;
    std::string front;
    std::string directory;
    for (const auto& [name, content] : members) {
        const std::string facts = low_bytes(20, 2) + low_bytes(0, 8) + low_bytes(checksum_of(content), 4) +
                                  low_bytes(content.size(), 4) + low_bytes(content.size(), 4) +
                                  low_bytes(name.size(), 4);
        directory.append("PK\1\2\x14\0"s).append(facts).append(10, '\0').append(low_bytes(front.size(), 4) + name);
        front.append("PK\3\4").append(facts).append(name).append(content);
    }
    return front + directory + "PK\5\6" + low_bytes(0, 4) + low_bytes(members.size(), 2) +
           low_bytes(members.size(), 2) + low_bytes(directory.size(), 4) + low_bytes(front.size(), 6);
}

/// Where the value of a protobuf field is. That of a field with a length starts after it.
struct WireField {
    std::size_t start, after_tag, value, end;
};

std::vector<WireField> wire_fields(const std::string& message) {
    std::vector<WireField> fields;
    const char* const end = message.data() + message.size();
    try {
        for (const char* next = message.data(); next != end;) {
            const auto offset = [&] { return static_cast<std::size_t>(next - message.data()); };
            const std::size_t start = offset();
            const std::uint64_t type = protozero::decode_varint(&next, end) % 8;
            const std::size_t after_tag = offset();
            std::uint64_t size_bytes = type == 1 ? 8 : 4;
            if (type == 0 || type == 2) size_bytes = protozero::decode_varint(&next, end) * (type / 2);
            if (std::cmp_greater(size_bytes, end - next)) return {};
            fields.push_back({start, after_tag, type == 2 ? offset() : after_tag, offset() + size_bytes});
            next += size_bytes;
        }
    } catch (const protozero::exception&) {
        return {};
    }
    return fields;
}

class Mutator {
public:
    Mutator(std::uint32_t seed, const MutationTools& tools) : random_(seed), tools_(tools) {}

    std::string change(std::string_view target, std::string input) {
        if (input.size() < 12 || one_in(4)) return tools_.change_blindly(std::move(input));
        if (input.starts_with("PK") && !one_in(4)) return change_member(std::move(input));
        if (input.starts_with("\x93NUMPY\1")) return change_header(std::move(input), 8, 2);
        if (target == "safetensors") return change_header(std::move(input), 0, 8);
        if (target == "onnx" || target == "vertex") return change_message(std::move(input));
        if ((target == "gguf" || target == "journals") && one_in(2)) return change_number(std::move(input));
        if (target == "pickle" && one_in(2)) return change_pickled_number(std::move(input));
        return change_plain(std::move(input));
    }

private:
    std::size_t below(std::size_t count) { return count == 0 ? 0 : random_() % count; }
    bool one_in(std::size_t count) { return below(count) == 0; }

    std::uint64_t edge_number() {
        constexpr std::array bits{0, 1, 2, 3, 6, 8, 16, 24, 28, 30, 31, 32, 40, 60, 61, 62, 63, 63};
        const std::uint64_t number = (std::uint64_t{1} << bits.at(below(bits.size()))) + below(3) - 1;
        return one_in(6) ? 0 - number : number;
    }

    /// Of one of the places where `fits`, or npos.
    template <class Test>
    std::size_t some_position(const std::string& bytes, const Test& fits) {
        std::vector<std::size_t> found;
        for (std::size_t position = 0; position < bytes.size(); ++position) {
            if (fits(position)) found.push_back(position);
        }
        return found.empty() ? std::string::npos : found[below(found.size())];
    }

    std::string change_plain(std::string bytes) {
        if (one_in(3)) return tools_.change_blindly(std::move(bytes));
        return one_in(2) ? change_word(std::move(bytes)) : change_number(std::move(bytes));
    }

    std::string change_word(std::string bytes) {
        constexpr std::array odd_values{"[]",  "{}",    "null", "\"\"",   "[[]]", "[0]",  "()",   "-1",
                                        "nan", "1e999", "-inf", "1e-320", "1e19", "true", "None", "\"\\ud800\""};
        const auto is_in_word = [&](std::size_t at) {
            return at < bytes.size() && (std::isalnum(static_cast<unsigned char>(bytes[at])) != 0 || bytes[at] == '_');
        };
        std::size_t start = some_position(bytes, [&](std::size_t at) { return is_in_word(at) && !is_in_word(at - 1); });
        if (start == std::string::npos || tools_.words.empty()) return change_number(std::move(bytes));
        std::size_t end = start;
        while (is_in_word(end)) ++end;
        if (one_in(3)) {
            if (start > 0 && bytes[start - 1] == '"' && bytes[end] == '"') {
                --start;
                ++end;
            }
            return bytes.replace(start, end - start, odd_values.at(below(odd_values.size())));
        }
        const std::string& word = tools_.words[below(tools_.words.size())];
        return bytes.replace(start, end - start, word);
    }

    std::string change_number(std::string bytes) {
        const auto is_digit = [&](std::size_t at) { return at < bytes.size() && bytes[at] >= '0' && bytes[at] <= '9'; };
        const std::size_t start = some_position(bytes, [&](std::size_t at) {
            return is_digit(at) ? !is_digit(at - 1) : bytes[at] != 0 && bytes.compare(at + 1, 2, "\0\0", 2) == 0;
        });
        if (start == std::string::npos) return tools_.change_blindly(std::move(bytes));
        const std::uint64_t number = edge_number();
        if (is_digit(start)) {
            return bytes.replace(start, bytes.find_first_not_of("0123456789", start) - start,
                                 std::to_string(static_cast<std::int64_t>(number)));
        }
        const std::size_t size_bytes = one_in(2) ? 4 : 8;
        return bytes.replace(start, size_bytes, low_bytes(number, size_bytes));
    }

    /// A one-byte integer becomes one of eight bytes.
    std::string change_pickled_number(std::string bytes) {
        const std::size_t start = some_position(bytes, [&](std::size_t at) { return bytes[at] == 'K'; });
        if (start == std::string::npos) return change_plain(std::move(bytes));
        return bytes.replace(start, 2, "\x8a\x08" + low_bytes(edge_number(), 8));
    }

    std::string change_header(std::string bytes, std::size_t length_offset, std::size_t length_bytes) {
        std::uint64_t length = 0;
        std::memcpy(&length, bytes.data() + length_offset, length_bytes);
        const std::string header = change_plain(bytes.substr(length_offset + length_bytes, length));
        bytes.replace(length_offset + length_bytes, length, header);
        return bytes.replace(length_offset, length_bytes, low_bytes(header.size(), length_bytes));
    }

    std::string change_member(std::string archive) {
        Members members = members_of(archive);
        if (members.empty()) return change_plain(std::move(archive));
        auto& [name, content] = members[one_in(2) && members[0].first.ends_with(".pkl") ? 0 : below(members.size())];
        content = change(name.ends_with(".pkl") ? "pickle" : "", content);
        return stored_zip(members);
    }

    std::string change_message(std::string message) {
        const std::vector<WireField> fields = wire_fields(message);
        if (fields.empty() || one_in(12)) return change_plain(std::move(message));
        const auto [start, after_tag, value, end] = fields[below(fields.size())];
        if (one_in(10)) return message.erase(start, end - start);
        if (one_in(10)) return message.insert(fields[below(fields.size())].start, message.substr(start, end - start));
        if (value == after_tag) return message.replace(value, end - value, as_varint(edge_number()));
        const std::string inner = change_message(message.substr(value, end - value));
        return message.replace(after_tag, end - after_tag, as_varint(inner.size()) + inner);
    }

    std::mt19937 random_;
    const MutationTools& tools_;
};

}  // namespace

std::string mutated(std::string input, std::uint32_t seed, const MutationTools& tools) {
    return Mutator(seed, tools).change(tools.target, std::move(input));
}

}  // namespace loupe::fuzz

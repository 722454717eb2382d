// Pickle's stack machine, protocols 0 to 5, over inert nodes.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "core/formats/pickle/graph.h"
#include "core/formats/pickle/numpy_arrays.h"
#include "core/formats/pickle/numpy_dtype.h"
#include "core/formats/pickle/operands.h"
#include "core/io/byte_reader.h"
#include "core/tensor/scalar.h"

namespace loupe::pickle {
namespace {

constexpr std::int64_t longest_pooled_bytes = 256;
constexpr std::size_t most_pool_bytes = 256 << 20;
constexpr std::int64_t longest_line_bytes = 8192;
constexpr std::int64_t longest_integer_bytes = 64;

}  // namespace

class Graph::Machine {
public:
    Machine(Graph& graph, std::int64_t offset_bytes) : graph_(graph), reader_(*graph.bytes_, offset_bytes) {}

    std::int64_t offset_bytes() const { return reader_.offset_bytes(); }

    NodeId run() {
        while (true) {
            opcode_offset_bytes_ = reader_.offset_bytes();
            const auto opcode = reader_.number<std::uint8_t>();
            if (++graph_.opcode_count_ > most_opcodes) refuse(most_opcodes, "steps");
            if (opcode == '.') return pop();
            if (!run_memo(opcode) && !run_container(opcode) && !run_scalar(opcode) && !run_object(opcode) &&
                !run_control(opcode)) {
                fail(fmt::format("0x{:02x} is no opcode", opcode));
            }
        }
    }

private:
    bool run_control(std::uint8_t opcode) {
        switch (opcode) {
            case 0x80:
                if (const int protocol = reader_.number<std::uint8_t>(); protocol > 5) {
                    throw Error(ErrorKind::NotImplemented, fmt::format("{}: pickle protocol {} is not supported",
                                                                       graph_.bytes_->name(), protocol));
                }
                break;
            case 0x95: reader_.skip(8); break;
            case '(': marks_.push_back(stack_.size()); break;
            case '0': !marks_.empty() && marks_.back() == stack_.size() ? marks_.pop_back() : void(pop()); break;
            case '1': pop_to_mark(); break;
            case '2': stack_.push_back(top()); break;
            case 0x97: push_name(Kind::Global, "<a buffer outside the pickle>"); break;
            case 0x98: break;
            default: return false;
        }
        return true;
    }

    bool run_memo(std::uint8_t opcode) {
        switch (opcode) {
            case 'q': remember(reader_.number<std::uint8_t>()); break;
            case 'r': remember(reader_.number<std::uint32_t>()); break;
            case 'p': remember(index_in_line()); break;
            case 0x94: remember(memo_count_); break;
            case 'h': recall(reader_.number<std::uint8_t>()); break;
            case 'j': recall(reader_.number<std::uint32_t>()); break;
            case 'g': recall(index_in_line()); break;
            default: return false;
        }
        return true;
    }

    bool run_scalar(std::uint8_t opcode) {
        switch (opcode) {
            case 'N': stack_.push_back(0); break;
            case 0x88: push({.kind = Kind::Bool, .number = 1}); break;
            case 0x89: push({.kind = Kind::Bool}); break;
            case 'K': push_integer(reader_.number<std::uint8_t>()); break;
            case 'M': push_integer(reader_.number<std::uint16_t>()); break;
            case 'J': push_integer(reader_.number<std::int32_t>()); break;
            case 0x8a: push_long(reader_.number<std::uint8_t>()); break;
            case 0x8b: push_long(reader_.number<std::int32_t>()); break;
            case 'I':
            case 'L': push_decimal(line()); break;
            case 'G': push({.kind = Kind::Float, .number = reader_.number<std::int64_t>(std::endian::big)}); break;
            case 'F': push_float(line()); break;
            case 0x8c: push_string(Kind::Text, reader_.number<std::uint8_t>()); break;
            case 'X': push_string(Kind::Text, reader_.number<std::uint32_t>()); break;
            case 0x8d: push_string(Kind::Text, reader_.number<std::int64_t>()); break;
            case 'C': push_string(Kind::Bytes, reader_.number<std::uint8_t>()); break;
            case 'B': push_string(Kind::Bytes, reader_.number<std::uint32_t>()); break;
            case 0x8e:
            case 0x96: push_string(Kind::Bytes, reader_.number<std::int64_t>()); break;
            case 'U': push_string(Kind::OldText, reader_.number<std::uint8_t>()); break;
            case 'T': push_string(Kind::OldText, reader_.number<std::int32_t>()); break;
            case 'S': push_line(Kind::OldText, Spelling::Quoted); break;
            case 'V': push_line(Kind::Text, Spelling::RawUnicode); break;
            default: return false;
        }
        return true;
    }

    bool run_container(std::uint8_t opcode) {
        switch (opcode) {
            case ')': push_parts(Kind::Tuple, {}); break;
            case 0x85:
            case 0x86:
            case 0x87: push_parts(Kind::Tuple, {.items = pop_several(opcode - 0x84U)}); break;
            case 't': push_parts(Kind::Tuple, {.items = pop_to_mark()}); break;
            case ']': push_parts(Kind::List, {}); break;
            case 'l': push_parts(Kind::List, {.items = pop_to_mark()}); break;
            case 0x8f: push_parts(Kind::Set, {}); break;
            case 0x91: push_parts(Kind::Set, {.items = pop_to_mark()}); break;
            case '}': push_parts(Kind::Dict, {}); break;
            case 'd': push_parts(Kind::Dict, {.pairs = paired(pop_to_mark())}); break;
            case 'a': extend(&Parts::items, pop_several(1)); break;
            case 'e':
            case 0x90: extend(&Parts::items, pop_to_mark()); break;
            case 's': extend(&Parts::pairs, pop_several(2)); break;
            case 'u': extend(&Parts::pairs, paired(pop_to_mark())); break;
            default: return false;
        }
        return true;
    }

    bool run_object(std::uint8_t opcode) {
        switch (opcode) {
            case 'c': push_global_in_lines(); break;
            case 0x93: {
                const std::vector<NodeId> ids = pop_several(2);
                const Value module(graph_, ids[0]);
                const Value name(graph_, ids[1]);
                if (!module.is_text() || !name.is_text()) fail("the name of a class is not text");
                push_global(module.text(longest_pooled_bytes), name.text(longest_pooled_bytes));
                break;
            }
            case 0x82: push_extension(reader_.number<std::uint8_t>()); break;
            case 0x83: push_extension(reader_.number<std::uint16_t>()); break;
            case 0x84: push_extension(reader_.number<std::int32_t>()); break;
            case 'R':
            case 0x81:
            case 0x92: {
                const NodeId keywords = opcode == 0x92 ? pop() : 0;
                const NodeId arguments = pop();
                push_parts(Kind::Call, {pop(), arguments, keywords});
                break;
            }
            case 'i':
                push_global_in_lines();
                push_instance(pop_to_mark(), false);
                break;
            case 'o': push_instance(pop_to_mark(), true); break;
            case 'b': {
                const NodeId state = pop();
                changed_parts().state = state;
                if (is_joblib_array({graph_, top()})) take_joblib_data();
                break;
            }
            case 'P': push_line(Kind::OldText, Spelling::Plain); [[fallthrough]];
            case 'Q': push_parts(Kind::Persistent, {.arguments = pop()}); break;
            default: return false;
        }
        return true;
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw Error(ErrorKind::BadFile, fmt::format("{}: the pickle is damaged at byte {}: {}", graph_.bytes_->name(),
                                                    opcode_offset_bytes_, cause));
    }

    [[noreturn]] void refuse(std::int64_t limit, std::string_view what) const {
        throw Error(ErrorKind::BadFile,
                    fmt::format("{}: the pickle passes the limit of {} {}", graph_.bytes_->name(), limit, what));
    }

    void require(std::size_t count) const {
        if (stack_.size() - (marks_.empty() ? 0 : marks_.back()) < count) fail("an operand is missing");
    }

    NodeId top() const {
        require(1);
        return stack_.back();
    }

    NodeId pop() {
        const NodeId id = top();
        stack_.pop_back();
        return id;
    }

    std::vector<NodeId> pop_several(std::size_t count) {
        require(count);
        std::vector<NodeId> ids(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
        stack_.resize(stack_.size() - count);
        return ids;
    }

    std::vector<NodeId> pop_to_mark() {
        if (marks_.empty()) fail("a mark is missing");
        std::vector<NodeId> ids = pop_several(stack_.size() - marks_.back());
        marks_.pop_back();
        return ids;
    }

    std::vector<NodeId> paired(std::vector<NodeId> ids) const {
        if (ids.size() % 2 != 0) fail("a key has no value");
        return ids;
    }

    Parts& changed_parts() {
        const Node& node = graph_.node(top());
        if (node.kind < Kind::Tuple) fail("a plain value is filled like a container");
        return graph_.parts_[static_cast<std::size_t>(node.number)];
    }

    void extend(std::vector<NodeId> Parts::*member, const std::vector<NodeId>& ids) {
        std::vector<NodeId>& present = changed_parts().*member;
        present.insert(present.end(), ids.begin(), ids.end());
    }

    // Writers number the memo from 0 or 1 on. Any other index goes into a map, so that it allocates nothing large.
    NodeId& memo_at(std::int64_t index) {
        if (index == std::ssize(memo_) && !sparse_memo_.contains(index)) memo_.push_back(-1);
        if (index >= 0 && index < std::ssize(memo_)) return memo_[static_cast<std::size_t>(index)];
        if (std::ssize(sparse_memo_) == most_containers) refuse(most_containers, "scattered references");
        return sparse_memo_.try_emplace(index, -1).first->second;
    }

    void remember(std::int64_t index) {
        NodeId& slot = memo_at(index);
        memo_count_ += slot < 0 ? 1 : 0;
        slot = top();
    }

    void recall(std::int64_t index) {
        stack_.push_back(memo_at(index));
        if (stack_.back() < 0) fail("it refers to an object that it has not made");
    }

    void push(Node node) {
        if (graph_.node_count() >= most_nodes) refuse(most_nodes, "values");
        stack_.push_back(graph_.node_count());
        graph_.nodes_.push_back(node);
    }

    void push_parts(Kind kind, Parts parts) {
        if (std::ssize(graph_.parts_) >= most_containers) refuse(most_containers, "containers and objects");
        graph_.parts_.push_back(std::move(parts));
        push({.kind = kind, .number = std::ssize(graph_.parts_) - 1});
    }

    void push_integer(std::int64_t value) { push({.kind = Kind::Integer, .number = value}); }

    void push_long(std::int64_t size_bytes) {
        if (size_bytes > longest_integer_bytes) {
            reader_.skip(size_bytes);
            return push_name(Kind::Global, fmt::format("<an integer of {} bytes>", size_bytes));
        }
        std::string bytes(reader_.take(size_bytes));
        if (bytes.size() > 8) return push_name(Kind::BigInteger, decimal_digits(bytes));
        bytes.resize(8, !bytes.empty() && static_cast<signed char>(bytes.back()) < 0 ? '\xff' : '\0');
        push_integer(load_number<std::int64_t>(bytes.data()));
    }

    void push_decimal(std::string digits) {
        if (digits == "00" || digits == "01") return push({.kind = Kind::Bool, .number = digits[1] - '0'});
        if (digits.ends_with('L')) digits.pop_back();
        std::int64_t value = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) fail("this is no integer");
        error == std::errc() ? push_integer(value) : push_name(Kind::BigInteger, digits);
    }

    void push_float(const std::string& text) {
        double value = 0;
        try {
            value = Scalar::parse(text, DType::Float64).to<double>();
        } catch (const Error&) {
            fail("this is no number");
        }
        push({.kind = Kind::Float, .number = std::bit_cast<std::int64_t>(value)});
    }

    std::int32_t add_to_pool(std::string_view text) {
        if (graph_.pool_.size() > most_pool_bytes) refuse(most_pool_bytes, "bytes of short strings");
        graph_.pool_ += text;
        return static_cast<std::int32_t>(graph_.pool_.size() - text.size());
    }

    void push_name(Kind kind, std::string_view name) {
        push({.kind = kind, .pooled = add_to_pool(name), .size_bytes = std::ssize(name)});
    }

    void push_string(Kind kind, std::int64_t size_bytes, std::optional<Spelling> spelling = std::nullopt) {
        Node node{kind, spelling.value_or(kind == Kind::Text ? Spelling::Utf8 : Spelling::Plain), -1,
                  reader_.offset_bytes(), size_bytes};
        if (size_bytes <= longest_pooled_bytes) {
            node.pooled = add_to_pool(reader_.take(size_bytes));
        } else {
            reader_.skip(size_bytes);
        }
        push(node);
    }

    std::string line() {
        const std::int64_t size_bytes = line_bytes(reader_);
        if (size_bytes > longest_line_bytes) fail("a name or number has no end");
        std::string text(reader_.take(size_bytes));
        reader_.skip(1);
        if (text.ends_with('\r')) text.pop_back();
        return text;
    }

    std::int64_t index_in_line() {
        const std::string digits = line();
        std::int64_t index = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), index).ec != std::errc()) fail("no index");
        return index;
    }

    void push_line(Kind kind, Spelling spelling) {
        const std::int64_t quote_bytes = spelling == Spelling::Quoted ? 1 : 0;
        const std::int64_t size_bytes = line_bytes(reader_) - 2 * quote_bytes;
        if (size_bytes < 0) fail("a string has no quotes");
        reader_.skip(quote_bytes);
        push_string(kind, size_bytes, spelling);
        reader_.skip(quote_bytes + 1);
    }

    void push_global(const std::string& module, const std::string& name) {
        push_name(Kind::Global, present_module(module) + "." + name);
    }

    void push_global_in_lines() {
        const std::string module = unescaped_text(line(), Spelling::Utf8);
        push_global(module, unescaped_text(line(), Spelling::Utf8));
    }

    void push_extension(std::int64_t code) { push_name(Kind::Global, fmt::format("<extension {}>", code)); }

    /// `ids` are the arguments, with the class before or after them.
    void push_instance(std::vector<NodeId> ids, bool is_class_first) {
        if (ids.empty()) fail("an object has no class");
        const auto place = is_class_first ? ids.begin() : ids.end() - 1;
        const NodeId callee = *place;
        ids.erase(place);
        push_parts(Kind::Tuple, {.items = std::move(ids)});
        push_parts(Kind::Call, {callee, pop()});
    }

    /// joblib writes an array's bytes into the stream, right after the object that describes it. They become its item.
    void take_joblib_data() {
        const Value state = Value(graph_, top()).state();
        const Descr descr = descr_of(state.find("dtype"));
        if (descr.has_objects) {
            if (is_nested_) fail("an array of objects lies in another");
            Machine inner(graph_, reader_.offset_bytes());
            inner.is_nested_ = true;
            stack_.back() = inner.run();
            return reader_.seek(inner.offset_bytes());
        }
        if (!descr.item_bytes) fail("the size of an array is unknown");
        if (!state.find("numpy_array_alignment_bytes").is_none()) reader_.skip(reader_.number<std::uint8_t>());
        push_string(Kind::Bytes,
                    checked_multiply(Shape(state.find("shape").integers()).num_elements(), *descr.item_bytes));
        extend(&Parts::items, pop_several(1));
    }

    Graph& graph_;
    ByteReader reader_;
    std::int64_t opcode_offset_bytes_ = 0;
    std::vector<NodeId> stack_;
    std::vector<std::size_t> marks_;
    std::vector<NodeId> memo_{-1};
    std::unordered_map<std::int64_t, NodeId> sparse_memo_;
    std::int64_t memo_count_ = 0;
    bool is_nested_ = false;
};

Value Graph::load(std::int64_t& offset_bytes) {
    Machine machine(*this, offset_bytes);
    try {
        const NodeId root = machine.run();
        offset_bytes = machine.offset_bytes();
        return {*this, root};
    } catch (const Error& error) {
        const bool is_damage = error.kind() == ErrorKind::InvalidArgument;
        throw(is_damage ? Error(ErrorKind::BadFile, error.what()) : error).about(bytes_->name());
    }
}

}  // namespace loupe::pickle

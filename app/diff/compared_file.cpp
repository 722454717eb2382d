#include "app/diff/compared_file.h"

#include <algorithm>

#include "core/document/names.h"
#include "core/formats/formats.h"
#include "core/io/io_error.h"
#include "core/view/expression.h"

namespace loupe::app {
namespace {

bool has_known_format(const Address& address, const OpenOptions& opening) {
    OpenOptions by_content = opening;
    by_content.raw.reset();
    const InputPtr input = Input::open(address.path, by_content);
    try {
        format_of(*input);
        return true;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadFile) throw;
        return false;
    }
}

/// Bare elements without --shape take that of the one tensor that they are compared with, if they are as many.
void borrow_shape(OpenOptions& opening, const Address& address, const compare::Side& other) {
    if (!opening.raw) return;
    RawLayout& layout = *opening.raw;
    if (layout.shape || other.entries.size() != 1 || !other.entries.front().shape) return;
    const Shape& shape = *other.entries.front().shape;
    const auto file = Input::open(address.path, opening)->file();
    const std::int64_t size_bytes = file ? file->size_bytes() - layout.offset_bytes : 0;
    const std::int64_t item_bytes = std::max<std::int64_t>(layout.dtype.item_bytes(), 1);
    if (size_bytes % item_bytes == 0 && size_bytes / item_bytes == shape.num_elements())
        layout.shape.emplace(shape.begin(), shape.end());
}

template <class Action>
std::invoke_result_t<Action> about_file(const Address& address, Action action) {
    try {
        return action();
    } catch (const std::exception&) {
        throw Error::from(std::current_exception()).about(shown_address(address.path));
    }
}

}  // namespace

std::pair<std::unique_ptr<ComparedFile>, std::unique_ptr<ComparedFile>> ComparedFile::open_both(
    const Options& options) {
    const Address address_a = Address::parse(options.address);
    const Address address_b = Address::parse(options.diff.address_b);
    if (options.tensor_name && address_a.tensor_name && address_b.tensor_name)
        throw_invalid("the tensors are named twice; give either FILE::NAME or -t NAME");
    Options shared = options;
    // One name after `::` is also tried in the other file.
    if (!options.tensor_name)
        shared.tensor_name = address_a.tensor_name ? address_a.tensor_name : address_b.tensor_name;
    shared.opening.cache = std::make_shared<ChunkCache>(options.resources.memory_bytes);
    const auto is_bare = [&](const Address& address) {
        return options.opening.raw && !about_file(address, [&] { return has_known_format(address, shared.opening); });
    };
    const bool is_b_bare = is_bare(address_b);
    const bool is_a_bare = options.opening.raw && (!is_b_bare || is_bare(address_a));

    const auto open = [&](const Address& address, bool as_bare, const ComparedFile* other) {
        return about_file(address, [&] {
            Options own = shared;
            if (!as_bare) own.opening.raw.reset();
            if (other != nullptr) borrow_shape(own.opening, address, other->side());
            return std::make_unique<ComparedFile>(std::move(own), address);
        });
    };
    std::unique_ptr<ComparedFile> b = is_b_bare ? nullptr : open(address_b, false, nullptr);
    std::unique_ptr<ComparedFile> a = open(address_a, is_a_bare, b.get());
    if (!b) b = open(address_b, true, a.get());

    if (a->absence_ && b->absence_) {
        const ComparedFile& richer = a->side_.entries.empty() ? *a : *b;
        throw richer.absence_.value().about(richer.side_.file_name);
    }
    if (a->absence_ && !options.tensor_name) a->select_whole_for(*b);
    if (b->absence_ && !options.tensor_name) b->select_whole_for(*a);
    return {std::move(a), std::move(b)};
}

ComparedFile::ComparedFile(Options options, const Address& address)
    : options_(std::move(options)), file_(options_, address) {
    side_.file_name = file_.document().name();
    side_.open = [this](const std::string& name, const std::string& view) {
        const OpenTensor tensor = file_.peek(name);
        return tensor.source(ViewExpression::parse(view).apply(tensor.map));
    };
    try {
        select();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound || address.tensor_name) throw;
        absence_ = error;
        const std::vector<Entry> all = file_.document().tensors();
        const Entry* const only = only_tensor(all, file_.document().format());
        if (only != nullptr && only->name.empty()) side_.entries = {*only};
    }
}

void ComparedFile::select_whole_for(const ComparedFile& other) {
    std::vector<Entry> all = file_.document().tensors();
    if (!other.group_prefix_.empty() || only_tensor(all, file_.document().format()) != nullptr)
        side_.entries = std::move(all);
}

void ComparedFile::select() {
    Subtree subtree = file_.named_subtree();
    const auto& name = file_.tensor_name();
    const bool is_one_tensor = name && subtree.groups.empty();
    // An interpretation is compared only when it is named.
    for (Entry& entry : subtree.tensors) entry.is_interpretation &= !is_one_tensor;
    if (!is_one_tensor) group_prefix_ = subtree.prefix;
    side_.entries = std::move(subtree.tensors);
}

}  // namespace loupe::app

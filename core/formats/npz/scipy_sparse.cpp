#include "core/formats/npz/scipy_sparse.h"

#include <fmt/core.h>

#include "core/formats/text.h"
#include "core/source/sparse_source.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

[[noreturn]] void throw_bad_scipy(const NpzMembers& members, std::string_view cause) {
    throw Error(ErrorKind::BadFile, fmt::format("{}: the sparse matrix is damaged: {}", members.file_name(), cause));
}

SourcePtr scipy_part(const NpzMembers& members, const std::string& name) {
    const ZipMember* const member = members.find(name);
    if (member == nullptr) throw_bad_scipy(members, "it has no '" + name + "'");
    const StoredTensor stored = members.open(*member);
    if (stored.layout == Layout::row_major(stored.storage->shape())) return stored.storage;
    return make_view(stored.storage, ViewMap(stored.storage->shape(), stored.layout, stored.storage->dtype()));
}

Shape scipy_shape(const NpzMembers& members) {
    const SourcePtr sizes = scipy_part(members, "shape");
    if (sizes->ndim() != 1 || sizes->shape()[0] > max_rank || !sizes->dtype().is_integer()) {
        throw_bad_scipy(members, "'shape' is not a list of sizes");
    }
    try {
        return sizes->read_all().view().to_vector<std::int64_t>();
    } catch (const Error& error) {
        throw error.about(members.file_name());
    }
}

SourcePtr scipy_dense(const NpzMembers& members, const std::string& layout) {
    const auto part = [&](const std::string& name) { return scipy_part(members, name); };
    const std::string& subject = members.file_name();
    const Shape shape = scipy_shape(members);
    if (layout == "dia") return dia_source(subject, shape, part("offsets"), part("data"));
    if (layout != "coo") {
        return compressed_source(subject, shape,
                                 {layout == "csc", layout == "bsr", part("indptr"), part("indices"), part("data")});
    }
    if (members.find("coords") == nullptr) return coo_source(subject, shape, {part("row"), part("col")}, part("data"));
    return coo_source(subject, shape, part("coords"), CooIndices::AxisByEntry, part("data"));
}

}  // namespace

std::optional<ScipySparse> ScipySparse::find(const NpzMembers& members) {
    const auto has = [&](const char* part) { return members.find(part) != nullptr; };
    if (!has("format") || !has("shape") || !has("data") || members.find(std::string(name)) != nullptr) {
        return std::nullopt;
    }
    try {
        const SourcePtr format = scipy_part(members, "format");
        const DType dtype = format->dtype();
        if (format->ndim() != 0 || (dtype != DType::bytes(3) && dtype != DType::text(3))) return std::nullopt;
        const std::string layout = format->read_all().view().at({}).text();
        for (const char* const known : {"csr", "csc", "bsr", "coo", "dia"}) {
            if (layout == known) return ScipySparse{layout};
        }
    } catch (const Error& error) {
        // The member's own entry tells what is wrong with it.
        if (error.kind() == ErrorKind::Io) throw;
    }
    return std::nullopt;
}

Entry ScipySparse::entry(const NpzMembers& members) const {
    Entry result{.name = std::string(name), .is_interpretation = true};
    try {
        const SourcePtr dense = scipy_dense(members, layout);
        result.dtype_name = dense->dtype().name();
        result.shape = dense->shape();
    } catch (const Error& error) {
        result.error = without_subject(error.what(), members.file_name());
    }
    return result;
}

StoredTensor ScipySparse::open(const NpzMembers& members) const {
    const SourcePtr dense = scipy_dense(members, layout);
    return {.storage_id = std::string(name),
            .storage = dense,
            .layout = Layout::row_major(dense->shape()),
            .storage_text = fmt::format("SciPy sparse ({}), {} stored values", layout,
                                        scipy_part(members, "data")->shape().num_elements()),
            .read_only_reason = "it is made from the parts of a sparse matrix; edit 'data', or export it"};
}

}  // namespace loupe

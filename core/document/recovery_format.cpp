#include "core/document/recovery_format.h"

#include "core/io/io_error.h"
#include "core/io/save/journal_file.h"

namespace loupe {
namespace {

constexpr std::string_view recovery_magic = "TLRECOV\n";
constexpr std::uint32_t recovery_version = 1;

enum class RecordKind : std::uint8_t { Document, Base, Step, Cut };
enum OpeningFlag : std::uint8_t { FollowsExternal = 1, Raw = 2, HasShape = 4, FortranOrder = 8, BigEndian = 16 };

std::string framed_record(RecordKind kind, const std::string& body) {
    if (body.size() >= UINT32_MAX) throw Error(ErrorKind::NotImplemented, "a step is too large for a recovery file");
    std::string bytes;
    append_sized_text(bytes, static_cast<char>(kind) + body);
    append_number(bytes, checksum_of(bytes));
    return bytes;
}

void append_provenance(std::string& bytes, const Provenance& provenance) {
    append_sized_text(bytes, path_text(provenance.folder));
    append_number(bytes, provenance.seen_ns);
    for (const FileVersion& file : provenance.files) {
        append_sized_text(bytes, path_text(file.path));
        append_number(bytes, file.size_bytes);
        append_number(bytes, file.modified_ns);
    }
}

/// It ends with its record.
Provenance take_provenance(ByteReader& reader) {
    Provenance provenance;
    if (reader.remaining_bytes() == 0) return provenance;
    provenance.folder = path_from_text(take_sized_text(reader));
    provenance.seen_ns = reader.number<std::int64_t>();
    while (reader.remaining_bytes() > 0) {
        provenance.files.push_back(
            {path_from_text(take_sized_text(reader)), reader.number<std::int64_t>(), reader.number<std::int64_t>()});
    }
    return provenance;
}

OpenOptions take_options(ByteReader& reader) {
    const auto flags = reader.number<std::uint8_t>();
    OpenOptions options{.follows_external = (flags & FollowsExternal) != 0};
    if ((flags & Raw) == 0) return options;
    RawLayout& raw = options.raw.emplace();
    raw.dtype = DType::parse(take_sized_text(reader));
    raw.offset_bytes = reader.number<std::int64_t>();
    raw.is_fortran_order = (flags & FortranOrder) != 0;
    raw.is_big_endian = (flags & BigEndian) != 0;
    if ((flags & HasShape) == 0) return options;
    for (auto& shape = raw.shape.emplace(); reader.remaining_bytes() > 0;)
        shape.push_back(reader.number<std::int64_t>());
    return options;
}

/// Returns whether it makes sense. Those of the document and its base come first.
bool take_record(ByteReader& reader, std::int64_t number, RecoveryContent& content) {
    const auto kind = static_cast<RecordKind>(reader.number<std::uint8_t>());
    if ((number == 0) != (kind == RecordKind::Document) || (number == 1 && kind != RecordKind::Base)) return false;
    switch (kind) {
        case RecordKind::Document:
            content.path = path_from_text(take_sized_text(reader));
            content.options = take_options(reader);
            return true;
        case RecordKind::Base: content.base = take_provenance(reader); return true;
        case RecordKind::Step: {
            const Step step{static_cast<Step::Kind>(reader.number<std::uint8_t>()), take_sized_text(reader),
                            take_sized_text(reader), take_sized_text(reader)};
            if (step.kind > Step::Kind::RemoveAttribute) return false;
            content.steps.push_back({step, take_provenance(reader)});
            return true;
        }
        case RecordKind::Cut: {
            const auto kept_count = reader.number<std::uint64_t>();
            const auto undone_count = reader.number<std::int64_t>();
            if (kept_count > content.steps.size() || undone_count < 0) return false;
            content.steps.resize(kept_count);
            content.undone_count = undone_count;
            return true;
        }
    }
    return false;
}

/// The next record, if it is whole.
std::optional<std::string> take_checked_record(ByteReader& reader) {
    if (reader.remaining_bytes() < 8) return std::nullopt;
    const std::string size_text(reader.take(4));
    const std::int64_t size_bytes = load_number<std::uint32_t>(size_text.data());
    if (size_bytes > reader.remaining_bytes() - 4) return std::nullopt;
    std::string record(reader.take(size_bytes));
    if (reader.number<std::uint32_t>() != checksum_of(record, checksum_of(size_text))) return std::nullopt;
    return record;
}

}  // namespace

RecoveryContent RecoveryContent::parse(const Bytes& bytes) {
    const Error damaged(ErrorKind::BadFile, bytes.name() + ": this is no recovery file, or a damaged one");
    ByteReader reader(bytes);
    if (bytes.size_bytes() < 12 || reader.take(std::ssize(recovery_magic)) != recovery_magic) throw Error(damaged);
    if (reader.number<std::uint32_t>() > recovery_version)
        throw Error(ErrorKind::NotImplemented, bytes.name() + ": it is from a later version of Tensorloupe");
    RecoveryContent content;
    std::int64_t count = 0;
    for (; reader.remaining_bytes() > 0 && !content.is_cut; count += content.is_cut ? 0 : 1) {
        auto record = take_checked_record(reader);
        content.is_cut = !record;
        if (!record) break;
        const BytesPtr record_bytes = bytes_in_memory(*std::move(record), "");
        try {
            ByteReader within(*record_bytes);
            content.is_cut = !take_record(within, count, content);
        } catch (const Error&) {
            content.is_cut = true;
        }
    }
    if (count < 2) throw Error(damaged);
    return content;
}

std::string recovery_record::start(const std::filesystem::path& path, const OpenOptions& options) {
    std::string body;
    append_sized_text(body, path_text(path));
    const auto& raw = options.raw;
    const auto flag = [](bool is_set, OpeningFlag bit) { return is_set ? bit : 0; };
    append_number(body, static_cast<std::uint8_t>(flag(options.follows_external, FollowsExternal) |
                                                  flag(raw.has_value(), Raw) | flag(raw && raw->shape, HasShape) |
                                                  flag(raw && raw->is_fortran_order, FortranOrder) |
                                                  flag(raw && raw->is_big_endian, BigEndian)));
    if (raw) {
        append_sized_text(body, raw->dtype.name());
        append_number(body, raw->offset_bytes);
        for (const std::int64_t size : raw->shape.value_or(std::vector<std::int64_t>())) append_number(body, size);
    }
    std::string bytes(recovery_magic);
    append_number(bytes, recovery_version);
    return bytes + framed_record(RecordKind::Document, body);
}

std::string recovery_record::base(const Provenance& provenance) {
    std::string body;
    append_provenance(body, provenance);
    return framed_record(RecordKind::Base, body);
}

std::string recovery_record::step(const Step& step, const Provenance& operand) {
    std::string body(1, static_cast<char>(step.kind));
    for (const std::string* text : {&step.name, &step.text, &step.value}) append_sized_text(body, *text);
    if (!operand.files.empty() || !operand.folder.empty()) append_provenance(body, operand);
    return framed_record(RecordKind::Step, body);
}

std::string recovery_record::cut(std::int64_t kept_count, std::int64_t undone_count) {
    std::string body;
    append_number(body, kept_count);
    append_number(body, undone_count);
    return framed_record(RecordKind::Cut, body);
}

}  // namespace loupe

#include "core/formats/hdf5/session.h"

#include <algorithm>
#include <atomic>

#include "core/formats/hdf5/helper/helper.h"

namespace loupe::hdf5 {
namespace {

void require_sense(bool holds) {
    if (!holds) throw_senseless();
}

void check_type(const ElementType& type) {
    if (!type.dtype) return;
    require_sense(type.needs_library || !type.dtype->has_handles());
    for (const Fixup& fixup : type.fixups) {
        require_sense(fixup.offset_bytes >= 0 && fixup.size_bytes > 0 && fixup.count > 0 &&
                      fixup.count <= (type.dtype->item_bytes() - fixup.offset_bytes) / fixup.size_bytes);
    }
}

void check_dataset(const DatasetInfo& info) {
    constexpr std::size_t most_filters = 32;
    check_type(info.type);
    if (!info.shape || !info.type.dtype) return;
    require_sense(info.storage <= Storage::External && info.offset_bytes >= 0 && info.item_axes >= 0 &&
                  info.item_axes <= info.shape->ndim() && info.filters.size() <= most_filters);
    for (const Segment& segment : info.segments) require_sense(segment.extent.offset_bytes >= 0);
    const bool is_chunked = info.storage == Storage::Chunked;
    require_sense(!is_chunked ||
                  (info.chunk_shape.ndim() == info.shape->ndim() && info.chunk_shape.num_elements() > 0));
    for (int axis = info.shape->ndim() - info.item_axes; axis < info.shape->ndim(); ++axis) {
        require_sense((*info.shape)[axis] > 0 && (!is_chunked || info.chunk_shape[axis] == (*info.shape)[axis]));
    }
}

/// Asks about all at once. If the library fails on that, it asks about each, so that only the culprit has an error.
template <class Answer, class Ask, class Check>
std::vector<Answer> answers_for(std::span<const std::string> names, const Ask& ask, const Check& check) {
    std::vector<Answer> answers;
    try {
        answers = ask(names);
        require_sense(answers.size() == names.size());
    } catch (const LibraryFailure& failure) {
        if (names.size() == 1) return {Answer{.error = failure}};
        for (const std::string& name : names) answers.push_back(answers_for<Answer>({&name, 1}, ask, check).front());
    }
    for (Answer& answer : answers) {
        try {
            check(answer);
        } catch (const Error& error) {
            answer = {.error = error};
        }
    }
    return answers;
}

}  // namespace

template <class Reply>
Reply Session::ask(const Packer& request, const std::stop_token& stop, std::int64_t work_bytes) {
    const Buffer reply = helper_->call(*file_, request.bytes, work_bytes, stop.stop_possible() ? stop : stop_);
    return Unpacker(reply).take<Reply>();
}

std::shared_ptr<Session> Session::read(std::shared_ptr<const File> file, const Session* sibling) {
    Opening opening{Opening::Mode::Read, file->size_bytes(), unmarked_superblock(*file), file->is_remote()};
    return std::make_shared<Session>(sibling != nullptr ? sibling->helper_ : std::make_shared<Helper>(),
                                     ServedFile{std::move(file), nullptr, std::move(opening)}, std::stop_token());
}

std::shared_ptr<Session> Session::update(const FileWriter& file, std::stop_token stop) {
    const ServedFile served{nullptr, &file, {Opening::Mode::Update, file.size_bytes()}};
    return std::make_shared<Session>(std::make_shared<Helper>(), served, std::move(stop));
}

std::shared_ptr<Session> Session::create(const FileWriter& file, std::stop_token stop) {
    const ServedFile served{nullptr, &file, {Opening::Mode::Create}};
    return std::make_shared<Session>(std::make_shared<Helper>(), served, std::move(stop));
}

Session::Session(std::shared_ptr<Helper> helper, ServedFile file, std::stop_token stop)
    : helper_(std::move(helper)), stop_(std::move(stop)) {
    static std::atomic<std::int64_t> last_number = 0;
    file.number = ++last_number;
    file_ = std::make_unique<const ServedFile>(std::move(file));
    ask<Nothing>(Packer(Verb::Open));
}

Session::~Session() = default;

bool Session::is_marked_open() const {
    return file_->opening.superblock.has_value();
}

LinkBatch Session::links(const std::string& group, std::int64_t first, std::int64_t count,
                         const std::stop_token& stop) {
    // A group that seems to have more links than fit in the file goes round in circles.
    constexpr std::int64_t least_link_bytes = 4;
    if (first > file_->opening.size_bytes / least_link_bytes) throw_senseless();
    return ask<LinkBatch>(Packer(Verb::Links, group, first, count), stop);
}

Link Session::link(const std::string& group, const std::string& name) {
    return ask<Link>(Packer(Verb::Link, group, name));
}

std::vector<Object> Session::describe(const std::string& group, std::span<const std::string> paths,
                                      const std::stop_token& stop) {
    const auto about = [&](std::span<const std::string> some) {
        return ask<std::vector<Object>>(Packer(Verb::Describe, group, some), stop);
    };
    return answers_for<Object>(paths, about, [](const Object& object) {
        require_sense(object.kind <= Object::Kind::InOtherFile &&
                      (object.kind == Object::Kind::Unreadable) == object.error.has_value());
        check_dataset(object.dataset);
    });
}

AttributeNames Session::attribute_names(const std::string& path) {
    return ask<AttributeNames>(Packer(Verb::AttributeNames, path));
}

std::vector<AttributeValue> Session::attribute_values(const std::string& path, std::span<const std::string> names,
                                                      std::int64_t most_bytes) {
    const auto about = [&](std::span<const std::string> some) {
        return ask<std::vector<AttributeValue>>(Packer(Verb::AttributeValues, path, some, most_bytes));
    };
    return answers_for<AttributeValue>(names, about, [](const AttributeValue& value) { check_type(value.type); });
}

std::vector<Mapping> Session::mappings(const std::string& dataset, const std::stop_token& stop) {
    return ask<std::vector<Mapping>>(Packer(Verb::Mappings, dataset), stop);
}

std::vector<std::optional<ChunkPlace>> Session::locate_chunks(const std::string& dataset,
                                                              const std::vector<Dims>& origins) {
    auto places = ask<std::vector<std::optional<ChunkPlace>>>(Packer(Verb::LocateChunks, dataset, origins));
    require_sense(places.size() == origins.size());
    for (const auto& place : places) {
        if (!place) continue;
        const auto [offset_bytes, size_bytes] = place->extent;
        require_sense(offset_bytes >= 0 && size_bytes >= 0 && size_bytes <= INT64_MAX - offset_bytes);
    }
    return places;
}

std::optional<std::int64_t> Session::count_written_chunks(const std::string& dataset, const std::stop_token& stop) {
    const auto count = ask<std::optional<std::int64_t>>(Packer(Verb::CountChunks, dataset), stop);
    require_sense(count.value_or(0) >= 0);
    return count;
}

std::vector<Dims> Session::written_chunks(const std::string& dataset, std::int64_t first, std::int64_t count,
                                          const std::stop_token& stop) {
    auto origins = ask<std::vector<Dims>>(Packer(Verb::ListChunks, dataset, first, count), stop);
    require_sense(std::ssize(origins) == count);
    return origins;
}

Buffer Session::read_box(const std::string& dataset, const Region& box, std::int64_t work_bytes) {
    return helper_->call(*file_, Packer(Verb::ReadBox, dataset, box).bytes, work_bytes, stop_);
}

void Session::write_box(const std::string& dataset, const Region& box, const Buffer& values, std::int64_t work_bytes) {
    ask<Nothing>(Packer(Verb::WriteBox, dataset, box, values), {}, work_bytes + std::ssize(values));
}

void Session::write_chunk(const std::string& dataset, const Dims& origin, std::uint32_t skipped_filters,
                          const Buffer& encoded) {
    ask<Nothing>(Packer(Verb::WriteChunk, dataset, origin, skipped_filters, encoded), {}, std::ssize(encoded));
}

void Session::make_group(const std::string& path) {
    ask<Nothing>(Packer(Verb::MakeGroup, path));
}

DatasetInfo Session::create_dataset(const std::string& path, const NewDataset& dataset) {
    auto info = ask<DatasetInfo>(Packer(Verb::CreateDataset, path, dataset));
    require_sense(info.shape && info.type.dtype);
    check_dataset(info);
    return info;
}

void Session::move(const std::string& from, const std::string& to) {
    ask<Nothing>(Packer(Verb::Move, from, to));
}

void Session::retarget(const std::string& link, const std::string& target) {
    ask<Nothing>(Packer(Verb::Retarget, link, target));
}

void Session::remove(const std::string& path) {
    ask<Nothing>(Packer(Verb::Remove, path));
}

void Session::set_attribute(const std::string& path, const NewAttribute& attribute) {
    ask<Nothing>(Packer(Verb::SetAttribute, path, attribute), {}, std::ssize(attribute.values));
}

void Session::remove_attribute(const std::string& path, const std::string& name) {
    ask<Nothing>(Packer(Verb::RemoveAttribute, path, name));
}

void Session::finish() {
    ask<Nothing>(Packer(Verb::Finish));
}

}  // namespace loupe::hdf5

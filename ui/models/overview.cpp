#include "ui/models/overview.h"

#include <algorithm>

#include "ui/common/byte_size.h"
#include "ui/common/text.h"
#include "ui/models/contents_node.h"

namespace loupe::ui {
namespace {

std::vector<Overview::Item> list_items(const Document& document, const std::stop_token& stop) {
    std::vector<Entry> entries = document.tensors(stop);
    std::ranges::sort(entries, naturally_before, &Entry::name);
    std::vector<Overview::Item> items;
    for (Entry& entry : entries) {
        if (entry.is_interpretation) continue;
        const auto dtype = dtype_of(entry);
        const double bytes = entry.shape && dtype ? byte_size(*entry.shape, *dtype) : 0;
        const bool has_numbers = !dtype || dtype->is_numeric();
        std::string note = entry.error;
        items.push_back(
            {.entry = std::move(entry), .size_bytes = bytes, .has_numbers = has_numbers, .note = std::move(note)});
    }
    return items;
}

void summarize(Overview::Item& item, const Document& document, Progress& progress) {
    try {
        const Document::Reading reading = document.read_tensor(item.entry.name);
        item.storage_id = reading.storage_id;
        item.summary = std::make_shared<const Summary>(Summary::of(*reading.values, progress));
    } catch (...) {
        throw_if_stopped(progress.stop());
        item.note = Error::from(std::current_exception()).what();
    }
}

}  // namespace

Overview::Flag Overview::Item::flag() const {
    if (!summary) return note.empty() || !entry.error.empty() ? Flag::None : Flag::Unreadable;
    if (summary->statistics.nan > 0) return Flag::Nan;
    if (summary->statistics.inf > 0) return Flag::Inf;
    return summary->statistics.unreadable > 0 ? Flag::Unreadable : summary->is_all_zero() ? Flag::AllZero : Flag::None;
}

Overview::Overview(Services& services, std::shared_ptr<Document> document)
    : services_(services), document_(std::move(document)) {
    allowed_bytes_ = unasked_scan_bytes(*document_->input());
    collector_.setInterval(150);
    connect(&collector_, &QTimer::timeout, this, &Overview::collect);
    // After the statistics of the tensor on screen.
    lull_.setInterval(200);
    // A folder of unknown size is not listed unasked.
    if (document_->size_bytes() > 0 ? static_cast<double>(document_->size_bytes()) <= allowed_bytes_ * 1.01
                                    : document_->input()->live() && allowed_bytes_ > 0)
        lull_.start();
}

Overview::~Overview() {
    services_.background.release(std::make_shared<std::vector<Item>>(std::move(items_)));
    services_.background.release(std::move(document_));
}

double Overview::pending_bytes() const {
    double bytes = 0;
    for (const Item& item : items_) bytes += item.is_pending() ? item.size_bytes : 0;
    return bytes;
}

void Overview::list() {
    if (state_ != State::Unlisted) return;
    lull_.stop();
    change_to(State::Listing);
    scan_.start(
        "Listing " + path_text(document_->path().filename()), Priority::Survey,
        [document = document_](Progress& progress) { return list_items(*document, progress.stop()); },
        [this](std::vector<Item> items) {
            items_ = std::move(items);
            emit listed();
            scan_if_small();
        },
        [this](const Error& error) {
            change_to(State::Unlisted);
            if (error.kind() != ErrorKind::Cancelled) emit failed(error.what());
        });
}

void Overview::scan_if_small() {
    pending_bytes() > allowed_bytes_ ? change_to(State::Waiting) : scan();
}

void Overview::scan() {
    if (state_ == State::Unlisted) return list();
    allowed_bytes_ = unasked_scan_bytes(*document_->input());
    auto pending = std::make_shared<std::vector<std::pair<std::size_t, Item>>>();
    for (std::size_t i = 0; i < items_.size(); ++i) {
        if (items_[i].is_pending()) pending->emplace_back(i, items_[i]);
    }
    inbox_ = std::make_shared<Inbox>();
    scan_.start(
        "Scanning " + path_text(document_->path().filename()), Priority::Survey,
        [document = document_, pending, inbox = inbox_](Progress& progress) {
            // Each scan announces its own count, so the share that was announced for it is taken back first.
            const auto share_of = [](const Item& item) {
                return std::min(item.entry.shape.value_or(loupe::Shape()).num_elements(), std::int64_t{1} << 40);
            };
            for (const auto& [place, item] : *pending) progress.expect(share_of(item));
            for (auto& [place, item] : *pending) {
                progress.expect(-share_of(item));
                summarize(item, *document, progress);
                const std::lock_guard lock(inbox->mutex);
                inbox->items.emplace_back(place, std::move(item));
            }
            return true;
        },
        [this](bool) { change_to(State::Done); },
        [this](const Error&) {
            allowed_bytes_ = 0;
            change_to(State::Waiting);
        });
    change_to(State::Scanning);
}

void Overview::collect() {
    if (!inbox_) return;
    std::unique_lock lock(inbox_->mutex);
    auto arrived = std::exchange(inbox_->items, {});
    lock.unlock();
    for (auto& [place, item] : arrived) {
        if (item.flag() != Flag::None) flagged_.at(static_cast<std::size_t>(item.flag()))[item.entry.name] = place;
        items_[place] = std::move(item);
    }
    if (!arrived.empty()) emit changed();
}

void Overview::change_to(State state) {
    collect();
    state == State::Scanning ? collector_.start() : collector_.stop();
    state_ = state;
    emit changed();
}

void Overview::restart(std::shared_ptr<Document> document) {
    const bool was_wanted = state_ != State::Unlisted || lull_.isActive();
    scan_.stop();
    inbox_.reset();
    services_.background.release(std::exchange(document_, std::move(document)));
    services_.background.release(std::make_shared<std::vector<Item>>(std::exchange(items_, {})));
    flagged_ = {};
    emit listed();
    change_to(State::Unlisted);
    if (was_wanted) lull_.start();
}

void Overview::note_edit(const std::string& name) {
    if (state_ == State::Unlisted || state_ == State::Listing) return;
    // The scan may be reading the values from before the edit.
    scan_.stop();
    collect();
    inbox_.reset();
    const auto edited = std::ranges::find(
        items_, name, [](const Item& item) -> auto& { return item.entry.name; });
    for (Item& item : items_) {
        // Tensors that are linked share their edits. Until the edited one is scanned, any might be.
        const bool may_share =
            edited != items_.end() && (edited->storage_id.empty() ? item.size_bytes == edited->size_bytes
                                                                  : item.storage_id == edited->storage_id);
        if (!may_share || !item.summary) continue;
        item.summary.reset();
        for (auto& names : flagged_) names.erase(item.entry.name);
    }
    lull_.start();
    if (state_ == State::Done) state_ = State::Scanning;
    emit changed();
}

const Overview::Item* Overview::flagged(const std::string& name) const {
    for (const auto& names : flagged_) {
        if (const auto found = names.find(name); found != names.end()) return &items_[found->second];
    }
    return nullptr;
}

const Overview::Item* Overview::worst_under(const std::string& prefix) const {
    for (const Flag flag : {Flag::Nan, Flag::Inf}) {
        const auto& names = flagged_.at(static_cast<std::size_t>(flag));
        const auto found = names.lower_bound(prefix);
        if (found != names.end() && found->first.starts_with(prefix)) return &items_[found->second];
    }
    return nullptr;
}

QString flag_text(Overview::Flag flag) {
    constexpr std::array texts{"NaN", "Inf", "unreadable", "all zero", ""};
    return texts.at(static_cast<std::size_t>(flag));
}

void Overviews::add(const std::shared_ptr<Document>& document) {
    const auto& overview = all_[document.get()] = std::make_unique<Overview>(services_, document);
    connect(overview.get(), &Overview::changed, this, &Overviews::changed);
    connect(overview.get(), &Overview::failed, this, &Overviews::failed);
}

void Overviews::hand_over(const Document& document, const std::shared_ptr<Document>& successor) {
    auto node = all_.extract(&document);
    node.key() = successor.get();
    all_.insert(std::move(node)).position->second->restart(successor);
}

}  // namespace loupe::ui

#pragma once

#include <QObject>

#include <map>
#include <mutex>

#include "core/analysis/summary.h"
#include "core/document/document.h"
#include "ui/common/lull.h"
#include "ui/common/services.h"

namespace loupe::ui {

/// A summary of every tensor in a file, filled in the background and kept in step with the edits.
class Overview : public QObject {
    Q_OBJECT

public:
    /// Waiting: there is too much to read unasked, or the user cancelled.
    enum class State { Unlisted, Listing, Waiting, Scanning, Done };
    /// The worst first.
    enum class Flag { Nan, Inf, Unreadable, AllZero, None };

    struct Item {
        Entry entry;
        double size_bytes = 0;
        bool has_numbers = true;
        std::string storage_id;
        std::shared_ptr<const Summary> summary;
        /// Why there is no summary; empty while it is to come.
        std::string note;

        bool is_pending() const { return has_numbers && !summary && note.empty(); }
        Flag flag() const;
    };

    Overview(Services& services, std::shared_ptr<Document> document);
    ~Overview() override;

    const std::shared_ptr<Document>& document() const { return document_; }
    State state() const { return state_; }
    /// In natural order.
    const std::vector<Item>& items() const { return items_; }
    double pending_bytes() const;

    /// A large file is not even listed until this is called.
    void list();
    /// Ends the waiting.
    void scan();
    /// After an edit to that tensor.
    void note_edit(const std::string& name);
    /// Forgets all, and starts over on a document that may be the same.
    void restart(std::shared_ptr<Document> document);

    /// Null if it has no flag.
    const Item* flagged(const std::string& name) const;
    /// The first with NaN among those whose names start that way, or else the first with an infinity, or null.
    const Item* worst_under(const std::string& prefix) const;

signals:
    void listed();
    void changed();
    void failed(const QString& message);

private:
    struct Inbox {
        std::mutex mutex;
        std::vector<std::pair<std::size_t, Item>> items;
    };

    void scan_if_small();
    void collect();
    void change_to(State state);

    Services& services_;
    std::shared_ptr<Document> document_;
    State state_ = State::Unlisted;
    std::vector<Item> items_;
    /// For each flag, the places in `items_` by name.
    std::array<std::map<std::string, std::size_t>, static_cast<std::size_t>(Flag::None)> flagged_;
    double allowed_bytes_ = most_unasked_scan_bytes;
    /// The scan leaves its results here, and `collector_` fetches them.
    std::shared_ptr<Inbox> inbox_;
    QTimer collector_;
    Scan scan_{services_.background, services_.scans};
    Lull lull_{services_.background, [this] { state_ == State::Unlisted ? list() : scan_if_small(); }};
};

/// "NaN", "Inf", "unreadable", "all zero" or nothing.
QString flag_text(Overview::Flag flag);

/// One for each open file.
class Overviews : public QObject {
    Q_OBJECT

public:
    explicit Overviews(Services& services) : services_(services) {}

    void add(const std::shared_ptr<Document>& document);
    void remove(const Document& document) { all_.erase(&document); }
    Overview& of(const Document& document) const { return *all_.at(&document); }
    void hand_over(const Document& document, const std::shared_ptr<Document>& successor);

signals:
    void changed();
    void failed(const QString& message);

private:
    Services& services_;
    std::map<const Document*, std::unique_ptr<Overview>> all_;
};

}  // namespace loupe::ui

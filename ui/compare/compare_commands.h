#pragma once

#include "ui/compare/comparison_tabs.h"
#include "ui/panels/inspector.h"
#include "ui/window/menus.h"

namespace loupe::ui {

class PairPanel;

/// The ways to start a comparison, and the Compare menu. It must hear of the workspace's changes before the tabs do.
class CompareCommands : public QObject {
public:
    CompareCommands(Services& services, Workspace& workspace, Inspector& inspector, const MenuParts& parts);

    /// Offers to compare two files that were opened together. The window lays it out.
    QWidget* offer() const { return offer_; }
    void build_menu(QMenu* menu);
    /// Has each two requests that ask for it end in their comparison.
    std::vector<OpenRequest> with_comparisons(std::vector<OpenRequest> requests);

private:
    using DocumentPtr = std::shared_ptr<Document>;

    /// A file, or a tensor in it.
    struct Subject {
        std::weak_ptr<Document> document;
        std::optional<std::string> name;
    };

    void connect_workspace();
    void offer_opened_files();
    void show_panel();

    void compare_files(const DocumentPtr& a, const DocumentPtr& b);
    void compare_edits(const DocumentPtr& document);
    void ask_other_file();
    void mark(const Subject& subject);
    /// "Compare with …", or empty unless the marked one is open and of the same kind.
    QString comparing_text(const Subject& subject) const;
    void compare(const Subject& first, const Subject& second);
    /// Nothing unless the current tab shows a tensor of a file.
    std::optional<Subject> current_tensor() const;

    void add_starts(QMenu* menu);
    void add_lenses(QMenu* menu);
    void add_steps(QMenu* menu);
    void add_settings(QMenu* menu);
    void fill_open_files();
    void add_to_line(QMenu* menu, const DocumentPtr& document, const ContentsNode& line);

    Services& services_;
    Workspace& workspace_;
    Inspector& inspector_;
    const MenuParts& parts_;
    ComparisonTabs tabs_;
    Banner* offer_ = new Banner("compare_offer");
    QMenu* open_files_ = nullptr;
    /// Made when it is first needed.
    PairPanel* panel_ = nullptr;
    /// Those of the present opening.
    std::vector<std::weak_ptr<Document>> opened_;
    Subject marked_;
};

}  // namespace loupe::ui

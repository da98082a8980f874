//! The pages' files, compiled in.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

#[derive(Clone, Copy)]
pub struct WebFile {
    /// Its path under `repl/web`.
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! web_files {
    ($($path:literal),* $(,)?) => {
        &[$(WebFile { path: $path, text: include_str!(concat!("../../web/", $path)) }),*]
    };
}

/// The folders are `common`, `table` and `review`. A page uses `common` and its own.
const FILES: &[WebFile] = web_files![
    "common/api.js",
    "common/base.css",
    "common/board.css",
    "common/board.js",
    "common/deed.js",
    "common/dice.js",
    "common/dom.js",
    "common/eurobank.js",
    "common/icon.svg",
    "common/icons.js",
    "common/key.js",
    "common/pawns.js",
    "common/pieces.js",
    "common/players.js",
    "common/ring.js",
    "common/square.js",
    "common/text.js",
    "common/theme.js",
    "common/words.js",
    "review/graph.js",
    "review/index.html",
    "review/main.js",
    "review/reel.js",
    "review/replay.js",
    "review/review.css",
    "table/controls.js",
    "table/dialogs.js",
    "table/form.js",
    "table/index.html",
    "table/invitations.js",
    "table/log.js",
    "table/main.js",
    "table/number.js",
    "table/panel.js",
    "table/playback.js",
    "table/screen.js",
    "table/seats.js",
    "table/settings.js",
    "table/table.css",
];

/// The lines of the review's page that load other files lie between these marks.
const FILES_BEGIN: &str = "<!-- files -->";
const FILES_END: &str = "<!-- end of files -->";
const OFFLINE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' data:; img-src data:";

impl WebFile {
    pub fn find(path: &str) -> Option<Self> {
        FILES.iter().copied().find(|file| file.path == path)
    }

    pub fn media_type(self) -> &'static str {
        match self.path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        }
    }

    /// A module as a `data:` URL. Such a URL is no base for a relative import, so each import is
    /// changed to the module's path, which an import map resolves.
    fn as_module_url(self) -> String {
        let (folder, _) = self.path.split_once('/').unwrap_or_default();
        let code = self
            .text
            .replace("from \"../", "from \"")
            .replace("from \"./", &format!("from \"{folder}/"));
        format!(
            "data:text/javascript;base64,{}",
            BASE64_STANDARD.encode(code)
        )
    }
}

/// The review's page as one file, with its styles, its modules and `data` inside.
pub fn offline_review(data: &Json) -> String {
    let with_suffix = |suffix| {
        let files = FILES.iter();
        files.filter(move |file| !file.path.starts_with("table/") && file.path.ends_with(suffix))
    };
    let styles = String::from_iter(with_suffix(".css").map(|file| file.text));
    let imports = Json::from_iter(with_suffix(".js").map(|file| (file.path, file.as_module_url())));
    let import_map = json!({ "imports": imports });
    // With no `<` in it, nothing in a name can end the element that holds it.
    let data = data.to_string().replace('<', r"\u003c");

    let page = String::from_iter(with_suffix(".html").map(|file| file.text));
    let (before, rest) = page.split_once(FILES_BEGIN).unwrap_or_default();
    let (_, after) = rest.split_once(FILES_END).unwrap_or_default();
    format!(
        r#"{before}<meta http-equiv="Content-Security-Policy" content="{OFFLINE_POLICY}">
<link rel="icon" href="data:,">
<style>{styles}</style>
<script id="data" type="application/json">{data}</script>
<script type="importmap">{import_map}</script>
<script type="module">import "review/main.js";</script>{after}"#
    )
}

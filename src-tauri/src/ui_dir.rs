//! Debug builds serve the page from `BULKHEAD_UI_DIR` when it is set, so that UI work needs no Rust build.

use std::borrow::Cow;
use std::path::PathBuf;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Context, Wry};

struct UiDir(PathBuf);

pub fn apply(mut context: Context) -> Context {
    if let Some(dir) = std::env::var_os("BULKHEAD_UI_DIR").filter(|_| cfg!(debug_assertions)) {
        context.set_assets(Box::new(UiDir(dir.into())));
    }
    context
}

impl Assets<Wry> for UiDir {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let name = Some(key.as_ref().trim_start_matches('/')).filter(|name| !name.contains(".."))?;
        std::fs::read(self.0.join(name)).ok().map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}

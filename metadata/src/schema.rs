//! The published JSON Schema.

/// The JSON Schema of the sidecar.
pub const JSON_SCHEMA: &str = include_str!("../sidecar.schema.json");

#[cfg(test)]
mod tests {
    use crate::{SCHEMA, Sidecar};

    #[test]
    fn published_schema_is_current() {
        let mut schema = schemars::schema_for!(Sidecar).to_value();
        schema["title"] = "syclcheck sidecar".into();
        schema["properties"]["schema"]["minimum"] = 1.into();
        schema["properties"]["schema"]["maximum"] = SCHEMA.into();
        // Another crate in the build may turn on serde_json's `preserve_order`.
        schema.sort_all_objects();
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/sidecar.schema.json");
            std::fs::write(path, format!("{schema:#}\n")).unwrap();
        }
        let published: serde_json::Value = serde_json::from_str(super::JSON_SCHEMA).unwrap();
        assert!(
            published == schema,
            "sidecar.schema.json is stale: run this test with UPDATE_SCHEMA=1, then again"
        );
    }
}

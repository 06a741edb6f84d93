//! A JSON object whose values stay as they were written, so that only the fields we edit are parsed or changed.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

const FIELDS_MAX: usize = 128;

#[derive(Clone, Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

/// A string that is copied only when it has escapes.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'a> Object<'a> {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_ref())
    }

    /// A field's JSON. `null` counts as absent.
    pub fn json(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(field, json)| field == name && json != "null").map(|(_, json)| json.as_ref())
    }

    pub fn get<'s, T: Deserialize<'s>>(&'s self, name: &str) -> serde_json::Result<Option<T>> {
        self.json(name).map(serde_json::from_str).transpose()
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(field, _)| field != name);
    }

    pub fn set(&mut self, name: &'static str, value: impl Serialize) {
        self.set_json(name, serde_json::to_string(&value).expect("plain values serialise"));
    }

    pub fn set_json(&mut self, name: &'static str, json: String) {
        self.remove(name);
        self.0.push((name.into(), json.into()));
    }

    pub fn to_json(&self) -> String {
        let mut json = String::with_capacity(
            self.0.iter().map(|(name, value)| name.len() + value.len() + 4).sum::<usize>() + 2,
        );
        json.push('{');
        for (index, (name, value)) in self.0.iter().enumerate() {
            json.extend([
                if index == 0 { "" } else { "," },
                &serde_json::Value::from(name.as_ref()).to_string(),
                ":",
                value,
            ]);
        }
        json + "}"
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;

        impl<'de> Visitor<'de> for Fields {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a JSON object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut object = Object::default();
                while let Some((Text(name), value)) = map.next_entry::<Text<'de>, &'de RawValue>()? {
                    // We and the provider might each read a different one of the two.
                    if object.names().any(|earlier| earlier == name) {
                        return Err(A::Error::custom(format!("the field {name} is given twice")));
                    }
                    if object.0.len() == FIELDS_MAX {
                        return Err(A::Error::custom(format!("an object has over {FIELDS_MAX} fields")));
                    }
                    object.0.push((name, value.get().into()));
                }
                Ok(object)
            }
        }

        deserializer.deserialize_map(Fields)
    }
}

//! One module, for `@marchland/client`.

use marchland_value::Shape;

use crate::{Interface, NOTICE, quoted};

const FUNCTIONS: &str = "
/** The entity's values. One that was stored before its type was declared may be of another. */
export const valuesOf = (entity: Entity): Values => entity.values as unknown as Values;

export function emit<Name extends keyof ClientEvents>(
  client: Client,
  name: Name,
  ...data: undefined extends ClientEvents[Name][\"data\"] ? [ClientEvents[Name][\"data\"]?] : [ClientEvents[Name][\"data\"]]
): Promise<ClientEvents[Name][\"reply\"]> {
  return client.emit(name, data[0] as never) as Promise<never>;
}

/** Returns a function that takes the listener off. */
export function onEvent<Name extends keyof ServerEvents>(
  client: Client,
  name: Name,
  listener: (data: ServerEvents[Name]) => void,
): () => void {
  return client.on(\"scriptEvent\", (event) => {
    if (event.name === name) listener(event.data as never);
  });
}
";

impl Interface {
    pub fn to_typescript(&self) -> String {
        let mut code = format!("// {NOTICE}\n\nimport type * as sdk from \"@marchland/client\";\n");
        code += "import type { Client, Entity } from \"@marchland/client\";\n";
        for ([singular, plural], ids) in &self.ids {
            let (list, ids) = (
                plural.to_uppercase(),
                String::from_iter(ids.iter().map(|it| format!("  {},\n", quoted(it)))),
            );
            code += &format!(
                "\nexport const {list} = [\n{ids}] as const;\nexport type {singular}Id = (typeof {list})[number];\n"
            );
        }
        let values = self.values.iter().map(|(name, shape)| format!("{}?: {}", quoted(name), type_of(shape)));
        let from_client = self.from_client.iter().map(|(name, [data, reply])| {
            format!("{}: {{ data: {}; reply: {} }}", quoted(name), type_of(data), type_of(reply))
        });
        let to_client =
            self.to_client.iter().map(|(name, shape)| format!("{}: {}", quoted(name), type_of(shape)));
        code + &interface("Values", values)
            + &interface("ClientEvents", from_client)
            + &interface("ServerEvents", to_client)
            + FUNCTIONS
    }
}

fn interface(name: &str, members: impl Iterator<Item = String>) -> String {
    format!("\nexport interface {name} {{\n{}}}\n", String::from_iter(members.map(|it| format!("  {it};\n"))))
}

fn type_of(shape: &Shape) -> String {
    match shape {
        Shape::Any => "sdk.Value | undefined".into(),
        Shape::Nil => "undefined".into(),
        Shape::Boolean => "boolean".into(),
        Shape::Number | Shape::Integer => "number".into(),
        Shape::Text => "string".into(),
        Shape::Vector => "sdk.Vector".into(),
        Shape::Entity => "sdk.EntityRef".into(),
        Shape::Choice(texts) => Vec::from_iter(texts.iter().map(|it| quoted(it))).join(" | "),
        Shape::List(item) => format!("ReadonlyArray<{}>", type_of(item)),
        Shape::Map(item) => format!("{{ [key: string]: {} }}", type_of(item)),
        Shape::Record(fields) if fields.is_empty() => "Record<string, never>".into(),
        Shape::Record(fields) => {
            let mark = |shape: &Shape| if shape.allows_nil() { "?" } else { "" };
            let fields =
                fields.iter().map(|(key, it)| format!("{}{}: {}", quoted(key), mark(it), type_of(it)));
            format!("{{ {} }}", Vec::from_iter(fields).join("; "))
        }
        Shape::Optional(inner) => format!("{} | undefined", type_of(inner)),
    }
}

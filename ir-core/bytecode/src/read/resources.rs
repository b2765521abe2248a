//! The data of `dense_resource` attributes, and what the file holds for other tools.

use purlin_ir::text::{ExternalResources, ExternalValue};
use purlin_ir::{Blob, Name, ResourceData, Result, bail, ensure};

use super::{Cursor, Entries, item};
use crate::format::resource;

impl Entries<'_> {
    /// Declares the builtin dialect's resources, and returns the external ones.
    pub fn read_resources(&mut self, mut sizes: Cursor, mut data: Cursor) -> Result<ExternalResources> {
        let (ctx, mut external) = (self.ctx, ExternalResources::new());
        for _ in 0..sizes.count()? {
            let group = ctx.name(self.text(sizes.number()?)?);
            let entries: Vec<_> = sizes.list(|sizes| self.resource(sizes, &mut data))?;
            external.push((group, entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()));
        }
        while !sizes.is_empty() {
            let dialect = *item(&self.dialects, sizes.number()?, "dialect")?;
            for _ in 0..sizes.count()? {
                ensure!(dialect == "builtin", "only the builtin dialect has resources, not '{dialect}'");
                let (key, value) = self.resource(&mut sizes, &mut data)?;
                let declared = ctx.new_resource(key);
                match value {
                    Some(ExternalValue::Data(contents)) => _ = declared.set_data(ctx, contents),
                    Some(_) => bail!("the resource '{}' is not a blob", key.as_str(ctx)),
                    None => {}
                }
                self.resources.push(declared);
            }
        }
        Ok(external)
    }

    /// A key and its value, which a resource that is only declared does not have.
    fn resource(&mut self, sizes: &mut Cursor, data: &mut Cursor) -> Result<(Name, Option<ExternalValue>)> {
        let key = self.ctx.name(self.text(sizes.number()?)?);
        let (mut data, kind) = (data.take(sizes.number()?)?, sizes.byte()?);
        let value = match kind {
            _ if data.is_empty() => return Ok((key, None)),
            resource::BOOL => ExternalValue::Bool(data.byte()? != 0),
            resource::STRING => ExternalValue::String(self.string(data.number()?)?.to_vec()),
            resource::BLOB => {
                let (alignment, length) = (data.number()?, data.number()?);
                data.align(alignment)?;
                let Ok(alignment) = u32::try_from(alignment) else { bail!("it asks for an alignment of {alignment}") };
                ExternalValue::Data(ResourceData {
                    alignment,
                    bytes: Blob::shared(self.file.clone(), data.take(length)?.range()),
                })
            }
            _ => bail!("it has a resource of the unknown kind {kind}"),
        };
        Ok((key, Some(value)))
    }
}

//! Draws a picture of each template, one after another, for the first screen.

use super::Resources;
use super::version::Version;
use super::worker::{Task, Worker};
use crate::edit::document::Source;
use egui::{ColorImage, TextureHandle, TextureOptions};
use landform::{Generator, Loader, Preview, Template, View};
use std::collections::HashMap;

const PICTURE_SIZE: [u32; 2] = [288, 180];

pub struct Gallery {
    pictures: HashMap<&'static str, TextureHandle>,
    worker: Worker<Generator, (&'static str, TextureHandle)>,
}

impl Gallery {
    pub fn start(resources: &Resources) -> Self {
        let mut worker = Worker::spawn(&resources.context, |generator: Generator, task: &Task<_>| {
            for template in Template::all().iter().take_while(|_| task.is_wanted()) {
                if let Some(image) = draw(template, generator.clone()) {
                    task.reply((
                        template.name(),
                        task.context.load_texture(template.name(), image, TextureOptions::LINEAR),
                    ));
                }
            }
        });
        worker.submit(resources.generator.on_cpu());
        Self { pictures: HashMap::new(), worker }
    }

    /// A template's picture, once it has been drawn.
    pub fn picture(&mut self, template: &Template) -> Option<&TextureHandle> {
        self.pictures.extend(self.worker.replies());
        self.pictures.get(template.name())
    }
}

fn draw(template: &Template, mut generator: Generator) -> Option<ColorImage> {
    generator.set_graph(&Loader::new().parse(template.name(), template.text()).ok()?);
    let source = Source::parse(template.text().into()).ok()?;
    let version = Version { source, generator, path: template.name().into(), loader: Loader::new() };
    let generator = version.coarse().unwrap_or(version).generator;
    let [width, height] = PICTURE_SIZE;
    let picture = Preview::new(View::Solid).size(width, height).run(&generator).ok()?;
    Some(ColorImage::from_rgb(PICTURE_SIZE.map(|side| side as usize), &picture.pixels))
}

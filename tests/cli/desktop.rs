//! The viewer on a display of its own, under validation, with xdotool for hands and ImageMagick for eyes.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::*;

const PATIENCE: Duration = Duration::from_secs(180);
const GLANCE: Duration = Duration::from_millis(100);

/// Ends with the test, however that ends.
pub struct Process(pub Child);

impl Process {
    fn read(&self, name: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{name}", self.0.id())).unwrap()
    }

    /// Whether its main thread waits for events all this time, and never runs.
    pub fn sleeps_for(&self, time: Duration) -> bool {
        let switches = || String::from_iter(self.read("status").lines().filter(|line| line.contains("ctxt_switches")));
        let before = switches();
        sleep(time);
        before == switches() && self.read("wchan").contains("poll")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// An X server with no window manager.
pub struct Display {
    name: String,
    _server: Process,
}

impl Display {
    pub fn new() -> Self {
        let mut command = Command::new("Xvfb");
        command.args("-displayfd 1 -noreset -nolisten tcp -screen 0 1024x768x24".split(' '));
        let mut server =
            Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let display = Self { name: format!(":{number}"), _server: server };
        display.set_scale(1);
        display
    }

    /// Sets the pixels to a point, as a desktop's settings do.
    pub fn set_scale(&self, scale: u32) {
        self.set_resources("-root", scale);
    }

    fn set_resources(&self, owner: &str, scale: u32) {
        self.run(&format!("xprop {owner} -format RESOURCE_MANAGER 8s -set RESOURCE_MANAGER Xft.dpi:{}", 96 * scale));
    }

    pub fn view(&self, folder: &Folder, arguments: &str) -> Command {
        let mut command = folder.command(&format!("view --validate --shadow-budget 16 {arguments}"));
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").env_remove("WINIT_X11_SCALE_FACTOR");
        command
    }

    fn run(&self, line: &str) -> Vec<u8> {
        let mut words = line.split(' ');
        let output = Command::new(words.next().unwrap()).args(words).env("DISPLAY", &self.name).output().expect(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }
}

pub struct Window<'a> {
    viewer: Process,
    display: Display,
    folder: &'a Folder,
    id: String,
    /// How much of standard error has been waited for.
    heard: usize,
    screenshots: u32,
}

impl<'a> Window<'a> {
    pub fn open(folder: &'a Folder, arguments: &str) -> Self {
        Self::open_on(Display::new(), folder, arguments)
    }

    /// Returns once it has the keyboard and shows something.
    pub fn open_on(display: Display, folder: &'a Folder, arguments: &str) -> Self {
        let log = File::create(folder.path("viewer.log")).unwrap();
        let viewer = Process(display.view(folder, arguments).stderr(log).spawn().unwrap());
        let id = display.run("timeout 120 xdotool search --sync --onlyvisible --name ^Antumbra");
        let id = String::from_utf8(id).unwrap().trim().to_owned();
        let mut window = Self { viewer, display, folder, id, heard: 0, screenshots: 0 };
        window.xdotool("windowfocus --sync WINDOW");
        window.wait_to_show("anything", |shot| shot.as_bytes().iter().any(|&code| code > 0));
        window
    }

    /// `WINDOW` stands for its number. The window is at the display's origin.
    pub fn xdotool(&self, line: &str) -> String {
        String::from_utf8(self.display.run(&format!("timeout 60 xdotool {}", line.replace("WINDOW", &self.id))))
            .unwrap()
    }

    /// Changes the display's scale. winit would hear of that from a settings daemon. There is none, so a change to the
    /// window's own property has it read the display's again.
    pub fn rescale(&self, scale: u32) {
        self.display.set_scale(scale);
        self.display.set_resources(&format!("-id {}", self.id), scale);
    }

    /// In steps that the viewer sees one by one, as it would a hand's.
    pub fn drag(&mut self, button: u32, from: (u32, u32), to: (u32, u32)) {
        let [from, to] = [from, to].map(|(x, y)| format!("mousemove {x} {y}"));
        for step in [from, format!("mousedown {button}"), to, format!("mouseup {button}")] {
            self.xdotool(&step);
            self.wait_to_rest();
        }
    }

    pub fn click(&mut self, (x, y): (u32, u32)) {
        for step in [&format!("mousemove {x} {y}"), "click 1"] {
            self.xdotool(step);
            self.wait_to_rest();
        }
    }

    pub fn screenshot(&self) -> DynamicImage {
        let png = self.display.run(&format!("import -silent -window {} png24:-", self.id));
        image::load_from_memory(&png).unwrap()
    }

    /// The picture alone, by the screenshot key.
    pub fn saved_picture(&mut self) -> DynamicImage {
        self.screenshots += 1;
        let name = format!("antumbra-{}.png", self.screenshots);
        self.xdotool("key F2");
        self.wait_to_say(&format!("Saved {name}"));
        self.folder.image(&name)
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path("viewer.log")).unwrap()
    }

    #[track_caller]
    fn wait<T>(&mut self, what: &str, mut look: impl FnMut(&Self) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            assert!(self.viewer.0.try_wait().unwrap().is_none(), "it ended before {what}: {}", self.log());
            if let Some(found) = look(self) {
                return found;
            }
            if Instant::now() > deadline {
                let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{what}.png"));
                self.screenshot().save(&path).unwrap();
                panic!("it never got to {what}; see {}: {}", path.display(), self.log());
            }
            sleep(GLANCE);
        }
    }

    #[track_caller]
    pub fn wait_to_show(&mut self, what: &str, shows: impl Fn(&DynamicImage) -> bool) -> DynamicImage {
        self.wait(&format!("show {what}"), |window| Some(window.screenshot()).filter(&shows))
    }

    #[track_caller]
    pub fn wait_to_say(&mut self, text: &str) {
        self.heard += self.wait(&format!("say {text}"), |window| window.log()[window.heard..].find(text)) + text.len();
    }

    /// Returns once the main thread has slept through a glance, which it cannot while it draws.
    #[track_caller]
    pub fn wait_to_rest(&mut self) {
        self.wait("rest", |window| window.sleeps_for(3 * GLANCE).then_some(()));
    }

    /// Whether the viewer's main thread waits for events all this time, and never runs.
    pub fn sleeps_for(&self, time: Duration) -> bool {
        self.viewer.sleeps_for(time)
    }

    /// The most memory that the viewer has held at once.
    pub fn peak_mib(&self) -> u32 {
        let status = self.viewer.read("status");
        let kib = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
        kib.parse::<u32>().unwrap() >> 10
    }

    /// Success shows that there was no validation message and no leak.
    #[track_caller]
    pub fn quit(mut self) {
        self.xdotool("key ctrl+q");
        let deadline = Instant::now() + PATIENCE;
        while self.viewer.0.try_wait().unwrap().is_none() && Instant::now() < deadline {
            sleep(GLANCE);
        }
        assert!(self.viewer.0.try_wait().unwrap().is_some_and(|status| status.success()), "{}", self.log());
    }
}

"""What the JavaScript client does only in a page, imported from the gateway by another origin."""

import re
import tempfile
from pathlib import Path

from authority import Authority
from browser_case import BrowserCase
from identity_provider import Google
from playwright.sync_api import expect
from processes import ROOT
from sign_in_page import press
from suite import App, Suite

PAGE = """<!doctype html><button>Sign in</button><script type="module">
import { Virga } from "%s/virga/1/client/virga.js";
const client = new Virga({ url: "%s", container: "%s", apiToken: "%s" });
await client.account.finishRedirect();
document.querySelector("button").onclick = () =>
  (window.outcome = client.account.signInWithPopup().catch((error) => error.kind));
window.virga = client;
</script>"""


class ClientTests(BrowserCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.authority = cls.enterClassContext(Authority())
        cls.suite = cls.enterClassContext(Suite("--ca-file", cls.authority.file))

    def setUp(self):
        super().setUp()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.site = self.serve(self.folder)
        self.page = self.new_visitor()

    def start(self, *token_flags):
        self.app = app = App(self.suite, *token_flags)
        (self.folder / "index.html").write_text(PAGE % (self.suite.url, self.suite.url, app.container, app.api_token))
        return self.load(self.page)

    def load(self, page, query=""):
        page.goto(f"{self.site}/{query}")
        page.wait_for_function("window.virga")
        return page

    def add_google(self):
        provider = self.enterContext(Google(self.authority, f"{self.suite.url}/virga/1/signin"))
        self.app.run(*provider.command())
        return provider

    def test_the_manuals_page_needs_one_import(self):
        app = App(self.suite, "--origin", self.site)
        app.run("record", "save", "Whistles", "--set", "genre=Jazz")
        [html] = re.findall(r"```html\n(.*?)```", (ROOT / "docs/javascript.md").read_text(), flags=re.S)
        places = {"http://127.0.0.1:8470": self.suite.url, "CONTAINER": app.container, "TOKEN": app.api_token}
        for example, actual in places.items():
            html = html.replace(example, actual)
        (self.folder / "index.html").write_text(html)
        self.page.goto(self.site)
        expect(self.page.locator("body")).to_have_text("1 whistles")

    def test_a_popup_signs_every_tab_in_and_a_sign_out_ends_their_work(self):
        page = self.start("--origin", self.site)
        self.add_google()
        other = self.load(page.context.new_page())
        with page.expect_popup() as opened:
            press(page, "Sign in")
        # A close that meets a navigation may never return.
        expect(opened.value.get_by_role("button", name="Continue with Google")).to_be_visible()
        opened.value.close()
        self.assertEqual(page.evaluate("outcome"), "CANCELLED")

        with page.expect_popup() as opened:
            press(page, "Sign in")
        press(opened.value, "Continue with Google")
        press(opened.value, "Allow")
        user = page.evaluate("outcome")
        other.wait_for_function("user => virga.account.user === user", arg=user)
        self.assertEqual(self.load(page).evaluate("virga.account.details()")["user"], user)

        other.evaluate("""async () => {
            await virga.privateDatabase.save({ type: "Note" });
            const notes = virga.privateDatabase.live("Note");
            await notes.next();
            window.outcome = notes.next().catch((error) => error.kind);
        }""")
        page.evaluate("virga.account.signOut()")
        self.assertEqual(other.evaluate("outcome"), "ACCOUNT_CHANGED")
        self.assertEqual(other.evaluate("[virga.account.user, localStorage.length]"), [None, 0])

    def test_a_redirect_signs_in_only_a_browser_that_asked(self):
        page = self.start("--callback", f"{self.site}/?tab=1")
        self.add_google()
        self.load(page, f"?ckWebAuthToken={self.app.user('mallory')}")
        self.assertEqual(page.evaluate("[virga.account.user, location.search]"), [None, ""])

        page.evaluate("void virga.account.signInWithRedirect()")
        press(page, "Continue with Google")
        press(page, "Allow")
        page.wait_for_url(f"{self.site}/?tab=1")
        page.wait_for_function("window.virga?.account.user")

    def test_a_providers_own_token_signs_in(self):
        page = self.start()
        proof = self.add_google().native_sign_in()
        user = page.evaluate("proof => virga.account.signIn(proof)", proof)
        self.assertEqual(page.evaluate("virga.account.details()")["user"], user)

    def test_an_upload_reports_its_progress_and_can_be_aborted(self):
        page = self.start()
        page.evaluate("token => virga.account.signIn({ token })", self.app.user("ann"))
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 1_000_000}
        network.send("Network.emulateNetworkConditions", slow)
        steps, size, ending = page.evaluate("""async () => {
            const [db, photo, steps] = [virga.privateDatabase, new Blob([new Uint8Array(500_000)]), []];
            const onProgress = ({ loaded }) => steps.push(loaded);
            const { fields } = await db.save({ type: "Note", fields: { photo } }, { onProgress });
            const controller = new AbortController();
            const aborted = db.upload(photo, { signal: controller.signal, onProgress: () => controller.abort() });
            const ending = await aborted.catch((error) => error.name);
            return [steps, (await db.download(fields.photo)).size, ending];
        }""")
        self.assertEqual((steps[-1], size, ending), (500_000, 500_000, "AbortError"))
        self.assertLess(steps[0], 500_000)

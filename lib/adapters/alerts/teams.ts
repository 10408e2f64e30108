// Microsoft Teams' workflow webhooks, as an Adaptive Card.
import { type ChatMessage, chatMessage } from "./chat.ts";
import type { Format } from "./format.ts";

const COLORS: Readonly<Record<ChatMessage["tone"], string>> = {
  critical: "attention",
  warning: "warning",
  resolved: "good",
};

/** A TextBlock would render Markdown. A TextRun does not, but it fills in `{{DATE(…)}}` and `{{TIME(…)}}`. */
function run(text: string, style: object = {}): object {
  return { type: "TextRun", text: text.replace(/\{\{(?=DATE|TIME)/g, "{ {"), ...style };
}

function line(...inlines: object[]): object {
  return { type: "RichTextBlock", inlines };
}

export const teams: Format = {
  digests: true,
  gapMs: 1_000,
  body(notices, rendering) {
    const { tone, title, paragraphs, footnote, command, link } = chatMessage(notices, rendering);
    const content = {
      $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
      type: "AdaptiveCard",
      version: "1.4",
      msteams: { width: "Full" },
      body: [
        line(run(title, { size: "large", weight: "bolder", color: COLORS[tone] })),
        ...paragraphs.map((paragraph) => line(run(paragraph))),
        ...(footnote ? [line(run(footnote, { size: "small", isSubtle: true }))] : []),
        line(run("Next: "), run(command, { fontType: "monospace" })),
      ],
      actions: link ? [{ type: "Action.OpenUrl", title: "Open in Rollcall", url: link }] : undefined,
    };
    return { type: "message", attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", content }] };
  },
};

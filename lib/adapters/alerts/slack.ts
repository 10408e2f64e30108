// Slack's incoming webhooks, in Block Kit.
import { type ChatMessage, chatMessage } from "./chat.ts";
import type { Format } from "./format.ts";

const MAX_HEADER_LENGTH = 150;
const MAX_TEXT_LENGTH = 3_000;
const MARKS: Readonly<Record<ChatMessage["tone"], string>> = { critical: "🔴", warning: "🟡", resolved: "🟢" };
const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Slack counts the escaped text, so it is cut afterwards, and never within an entity or a surrogate pair. */
function escaped(text: string, maxLength = MAX_TEXT_LENGTH): string {
  const whole = text.replace(/[&<>]/g, (character) => ENTITIES[character] as string);
  if (whole.length <= maxLength) return whole;
  return `${whole.slice(0, maxLength - 1).replace(/&[a-z]*$|[\ud800-\udbff]$/, "")}…`;
}

/** Slack reads no Markdown, mention or link in such a text. */
function plain(text: string, maxLength?: number): object {
  return { type: "plain_text", text: escaped(text, maxLength), emoji: false };
}

function nextStep({ command, link }: ChatMessage): object {
  const page = link ? `<${escaped(link).replaceAll("|", "%7C")}|Open in Rollcall>\n` : "";
  // A backtick would end the code, and nothing can escape one.
  const code = escaped(command.replaceAll("`", "'"), MAX_TEXT_LENGTH / 2);
  return { type: "mrkdwn", text: `${page}Next: \`${code}\``, verbatim: true };
}

export const slack: Format = {
  digests: true,
  gapMs: 1_000,
  body(notices, rendering) {
    const message = chatMessage(notices, rendering);
    const { tone, title, lead, paragraphs, footnote } = message;
    return {
      text: escaped(lead),
      mrkdwn: false,
      blocks: [
        { type: "header", text: plain(`${MARKS[tone]} ${title}`, MAX_HEADER_LENGTH) },
        ...paragraphs.map((paragraph) => ({ type: "section", text: plain(paragraph) })),
        ...(footnote ? [{ type: "context", elements: [plain(footnote, 2_000)] }] : []),
        { type: "section", text: nextStep(message) },
      ],
    };
  },
};
